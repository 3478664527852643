package syzdiff.prog.types;

/**
 * How a number is stored.
 *
 * @param size bytes of storage; for a bitfield, of its unit
 * @param bitfield the width in bits, or 0 for a whole integer
 */
public record IntFormat(int size, Encoding encoding, int bitfield) {
  public static final IntFormat INT8 = of(1);
  public static final IntFormat INT16 = of(2);
  public static final IntFormat INT32 = of(4);
  public static final IntFormat INT64 = of(8);

  /** {@code %020llu}. */
  public static final IntFormat DECIMAL = new IntFormat(20, Encoding.DECIMAL, 0);

  /** {@code 0x%016llx}. */
  public static final IntFormat HEX = new IntFormat(18, Encoding.HEX, 0);

  /** {@code %023llo}. */
  public static final IntFormat OCTAL = new IntFormat(23, Encoding.OCTAL, 0);

  public enum Encoding {
    NATIVE,
    BIG_ENDIAN,
    DECIMAL,
    HEX,
    OCTAL
  }

  public static IntFormat of(int size) {
    return new IntFormat(size, Encoding.NATIVE, 0);
  }

  public boolean isText() {
    return encoding != Encoding.NATIVE && encoding != Encoding.BIG_ENDIAN;
  }

  public boolean isBitfield() {
    return bitfield != 0;
  }

  /** How many bits of a value are kept. */
  public int bits() {
    return isBitfield() ? bitfield : Math.min(size, Long.BYTES) * Byte.SIZE;
  }

  public long truncate(long value) {
    return value & (-1L >>> (Long.SIZE - bits()));
  }
}
