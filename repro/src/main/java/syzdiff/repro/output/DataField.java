package syzdiff.repro.output;

import syzdiff.prog.api.Internal;

/**
 * A number of at most eight bytes, or a word of text, that a call returned.
 *
 * @param size in bytes; 0 if it did not come from memory as a number
 * @param text the word, or empty for a number
 */
@Internal
public record DataField(String name, Meaning meaning, int size, long number, String text) {
  /** Larger numbers are more often masks and addresses than counts. */
  private static final long MAX_DECIMAL = 99_999;

  /** What is known of a field, which decides when two values count as different. */
  @Internal
  public enum Meaning {
    /** It follows from the program alone. */
    EXACT,
    /** It may be a size or an address, which two builds have nearly but not quite alike. */
    UNKNOWN,
    /** The error code of a netlink request. */
    NETLINK_ERROR,
    /** A time, an id, a counter or a fact of the machine. Only poison in it counts. */
    VOLATILE
  }

  static DataField number(String name, Meaning meaning, int size, long number) {
    return new DataField(name, meaning, size, number, "");
  }

  /** A bit for each of its bytes that has this value. */
  int bytesHolding(int value) {
    int mask = 0;
    for (int i = 0; i < size; i++) {
      if (((number >>> (Byte.SIZE * i)) & 0xff) == value) {
        mask |= 1 << i;
      }
    }
    return mask;
  }

  /** The name of the buffer or member that it is a word of, or else its own. */
  public String holder() {
    int plus = name.lastIndexOf('+');
    return plus < 0 ? name : name.substring(0, plus);
  }

  /** The value, for people. */
  public String shown() {
    if (!text.isEmpty()) {
      return '"' + text + '"';
    }
    return Math.abs(number) <= MAX_DECIMAL && number != Long.MIN_VALUE
        ? Long.toString(number)
        : "0x" + Long.toHexString(number);
  }
}
