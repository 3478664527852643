package syzdiff.prog.hints;

import java.util.LinkedHashSet;
import java.util.Set;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Bytes;

/** Undoes the shifts and masks with which the kernel takes an operand out of a wider value. */
@Internal
public final class BitFields {
  private static final int NIBBLE = 4;

  private BitFields() {}

  /**
   * What the value would have to be for the comparison to come out equal, the likeliest first. An
   * operand of zero fits nearly everywhere, so it is sought only in the lowest bits.
   */
  public static Set<Long> replacements(long value, Operands operands) {
    long seen = Replacements.low(operands.seen(), operands.size());
    long wanted = Replacements.low(operands.wanted(), operands.size());
    int bits = Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(seen | wanted), NIBBLE) * NIBBLE;
    long mask = bits == Long.SIZE ? -1 : (1L << bits) - 1;
    Set<Long> found = new LinkedHashSet<>();
    for (int shift = 0; shift + bits <= Long.SIZE && (shift == 0 || seen != 0); shift += NIBBLE) {
      if ((value >>> shift & mask) == seen) {
        found.add((value & ~(mask << shift)) | wanted << shift);
      }
    }
    for (int width : new int[] {Short.BYTES, Integer.BYTES}) {
      long low = Replacements.low(value, width);
      if (bits > Byte.SIZE && bits <= width * Byte.SIZE && Bytes.swap(low, width) == seen) {
        found.add(value - low + Bytes.swap(wanted, width));
      }
    }
    // A mask that leaves the bits where they are.
    if ((seen & ~value) == 0) {
      found.add((value & ~seen) | wanted);
    }
    found.remove(value);
    return found;
  }
}
