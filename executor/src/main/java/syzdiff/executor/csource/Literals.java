package syzdiff.executor.csource;

/** Values in C's syntax. */
final class Literals {
  private static final int STRING_WIDTH = 76;

  private Literals() {}

  /** Always of a 64-bit type, which {@code syscall} needs. */
  static String argument(long value) {
    return number(value) + (isSmall(value) || value >>> 32 == 0 ? "L" : "");
  }

  static String number(long value) {
    return isSmall(value) ? Long.toString(value) : "0x" + Long.toHexString(value);
  }

  /** Octal escapes have a fixed length, so unlike hexadecimal ones they never swallow a letter. */
  static String string(byte[] data) {
    var text = new StringBuilder("\"");
    int lineStart = 0;
    for (byte next : data) {
      if (text.length() - lineStart >= STRING_WIDTH) {
        text.append("\"\n\t\t\"");
        lineStart = text.length();
      }
      if (next >= ' ' && next <= '~' && next != '"' && next != '\\' && next != '?') {
        text.append((char) next);
      } else {
        text.append('\\').append(next >> 6 & 3).append(next >> 3 & 7).append(next & 7);
      }
    }
    return text.append('"').toString();
  }

  private static boolean isSmall(long value) {
    return value > -4096 && value < 10;
  }
}
