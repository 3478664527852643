package syzdiff.prog.hints;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import syzdiff.prog.program.Bytes;

/** Looks up what a value would have to be for one of the kernel's comparisons to come out equal. */
final class Replacements {
  static final List<Integer> WIDTHS = List.of(8, 4, 2, 1);

  private record Key(long seen, int width) {}

  private final Map<Key, Set<Long>> wanted = new HashMap<>();

  /** The kernel may have widened, narrowed or byte-swapped a value before comparing it. */
  Replacements(List<Operands> comparisons) {
    for (Operands operands : comparisons) {
      for (int width : WIDTHS) {
        if (width <= operands.size()
            && fits(operands.seen(), operands.size(), width)
            && fits(operands.wanted(), operands.size(), width)
            && !isKernelAddress(operands.wanted())) {
          long seen = low(operands.seen(), width);
          long value = low(operands.wanted(), width);
          add(seen, value, width);
          // Zero is its own mirror image, and would match everywhere a second time.
          if (seen != 0) {
            add(Bytes.swap(seen, width), Bytes.swap(value, width), width);
          }
        }
      }
    }
  }

  /** The values to put in place of the low {@code width} bytes of this one. */
  Set<Long> of(long value, int width) {
    return wanted.getOrDefault(new Key(low(value, width), width), Set.of());
  }

  static long low(long value, int width) {
    return value & (-1L >>> ((Long.BYTES - width) * Byte.SIZE));
  }

  private void add(long seen, long value, int width) {
    if (seen != value) {
      wanted.computeIfAbsent(new Key(seen, width), key -> new LinkedHashSet<>()).add(value);
    }
  }

  /**
   * Whether an operand of {@code size} bytes is a narrower one, extended with zeros or its sign.
   */
  private static boolean fits(long operand, int size, int width) {
    int spare = (Long.BYTES - width) * Byte.SIZE;
    long value = low(operand, size);
    return value == low(value, width) || value == low(value << spare >> spare, size);
  }

  /** In the upper half of the address space, yet no small negative number. */
  static boolean isKernelAddress(long value) {
    return value >> 47 == -1 && value < -(1 << 20);
  }
}
