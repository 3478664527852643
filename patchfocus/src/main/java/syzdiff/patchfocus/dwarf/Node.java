package syzdiff.patchfocus.dwarf;

import java.util.List;

/** An entry that tells of a type, a variable or a function, with those nested in it. */
record Node(int tag, int offset, Facts facts, List<Node> children) {
  static final int ARRAY = 0x01;
  static final int ENUMERATION = 0x04;
  static final int PARAMETER = 0x05;
  static final int BLOCK = 0x0b;
  static final int MEMBER = 0x0d;
  static final int POINTER = 0x0f;
  static final int STRUCT = 0x13;
  static final int SUBROUTINE_TYPE = 0x15;
  static final int TYPEDEF = 0x16;
  static final int UNION = 0x17;
  static final int SUBRANGE = 0x21;
  static final int BASE = 0x24;
  static final int ENUMERATOR = 0x28;
  static final int SUBPROGRAM = 0x2e;
  static final int VARIABLE = 0x34;

  static final int LOCATION = 0x02;
  private static final int BYTE_SIZE = 0x0b;
  private static final int BIT_OFFSET = 0x0c;
  private static final int BIT_SIZE = 0x0d;
  private static final int CONST_VALUE = 0x1c;
  private static final int UPPER_BOUND = 0x2f;
  private static final int ABSTRACT_ORIGIN = 0x31;
  private static final int COUNT = 0x37;
  static final int MEMBER_LOCATION = 0x38;
  static final int DECLARATION = 0x3c;
  private static final int ENCODING = 0x3e;
  private static final int SPECIFICATION = 0x47;
  static final int TYPE = 0x49;
  private static final int DATA_BIT_OFFSET = 0x6b;

  /**
   * @param type the offset of its type's entry, or 0
   * @param origin the offset of the entry that it completes, or 0
   * @param value a variable's address, an enumerator's value, a dimension's length, a base type's
   *     encoding or a member's offset in bits
   */
  record Facts(
      String name, int type, int origin, long size, int bits, long value, boolean declaration) {

    static Facts of(Entry entry, UnitReader reader, int unitOffset) {
      return new Facts(
          reader.string(entry, Entry.NAME),
          reference(entry, TYPE, unitOffset),
          reference(entry, entry.has(SPECIFICATION) ? SPECIFICATION : ABSTRACT_ORIGIN, unitOffset),
          entry.value(BYTE_SIZE),
          (int) entry.value(BIT_SIZE),
          entry.has(LOCATION) ? reader.location(entry) : number(entry),
          entry.has(DECLARATION));
    }

    static int reference(Entry entry, int name, int unitOffset) {
      boolean relative = entry.has(name) && entry.form(name) != Form.REF_ADDR;
      return (int) entry.value(name) + (relative ? unitOffset : 0);
    }

    private static long number(Entry entry) {
      if (entry.has(BIT_OFFSET)) {
        // Before version 5, bits count from the most significant one of their storage unit.
        long end = 8 * (entry.value(MEMBER_LOCATION) + entry.value(BYTE_SIZE));
        return end - entry.value(BIT_OFFSET) - entry.value(BIT_SIZE);
      }
      if (entry.has(UPPER_BOUND)) {
        return entry.form(UPPER_BOUND) == Form.EXPRLOC ? 0 : entry.value(UPPER_BOUND) + 1;
      }
      // An entry has at most one of these.
      return 8 * entry.value(MEMBER_LOCATION)
          + entry.value(DATA_BIT_OFFSET)
          + entry.value(CONST_VALUE)
          + entry.value(COUNT)
          + entry.value(ENCODING);
    }
  }

  /** Inlined calls and call sites are most of a unit, and tell nothing new about types. */
  static boolean concernsTypes(int tag) {
    return tag != Entry.TAG_INLINED_SUBROUTINE && tag != 0x48 && tag != 0x49 && tag < 0x4000;
  }

  String name() {
    return facts.name();
  }
}
