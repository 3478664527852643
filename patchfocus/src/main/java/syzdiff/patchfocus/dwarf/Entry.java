package syzdiff.patchfocus.dwarf;

import java.util.Arrays;

/** One debugging information entry, reused for each that is read. */
final class Entry {
  static final int TAG_INLINED_SUBROUTINE = 0x1d;

  static final int SIBLING = 0x01;
  static final int NAME = 0x03;
  static final int STMT_LIST = 0x10;
  static final int LOW_PC = 0x11;
  static final int HIGH_PC = 0x12;
  static final int COMP_DIR = 0x1b;
  static final int RANGES = 0x55;
  static final int CALL_FILE = 0x58;
  static final int CALL_LINE = 0x59;
  static final int STR_OFFSETS_BASE = 0x72;
  static final int ADDR_BASE = 0x73;
  static final int RNGLISTS_BASE = 0x74;

  private final long[] values = new long[RNGLISTS_BASE + 1];
  private final byte[] forms = new byte[RNGLISTS_BASE + 1];

  void read(Cursor in, Abbreviations.Layout layout) {
    Arrays.fill(forms, (byte) 0);
    long[] attributes = layout.attributes();
    for (int i = 0; i < attributes.length; i += 3) {
      int name = (int) attributes[i];
      long value = Form.read(in, (int) attributes[i + 1]) + attributes[i + 2];
      if (name < values.length) {
        values[name] = value;
        forms[name] = (byte) attributes[i + 1];
      }
    }
  }

  static void skip(Cursor in, Abbreviations.Layout layout) {
    long[] attributes = layout.attributes();
    for (int i = 1; i < attributes.length; i += 3) {
      Form.read(in, (int) attributes[i]);
    }
  }

  boolean has(int name) {
    return forms[name] != 0;
  }

  int form(int name) {
    return forms[name];
  }

  long value(int name) {
    return has(name) ? values[name] : 0;
  }
}
