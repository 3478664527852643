package syzdiff.prog.program;

/** Little-endian integers of any width inside byte arrays. */
public final class Bytes {
  private Bytes() {}

  public static long get(byte[] data, int offset, int width) {
    long value = 0;
    for (int i = width - 1; i >= 0; i--) {
      value = value << Byte.SIZE | Byte.toUnsignedLong(data[offset + i]);
    }
    return value;
  }

  public static void put(byte[] data, int offset, int width, long value) {
    for (int i = 0; i < width; i++) {
      data[offset + i] = (byte) (value >>> (i * Byte.SIZE));
    }
  }

  /** The low {@code width} bytes of the value in the opposite order. */
  public static long swap(long value, int width) {
    return Long.reverseBytes(value) >>> ((Long.BYTES - width) * Byte.SIZE);
  }
}
