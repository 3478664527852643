package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A set of named values: bits to combine, or alternatives. */
public record FlagsType(String name, IntFormat format, List<Flag> flags) implements NumberType {
  private static final int SELECTOR_BITS = 4;

  /** A value and its symbolic name, which is empty for a literal. */
  public record Flag(String name, long value) {}

  public FlagsType {
    checkArgument(!flags.isEmpty(), "flags %s have no values", name);
    flags = List.copyOf(flags);
  }

  /** Whether some values are bits that it makes sense to combine. */
  public boolean isBitmask() {
    long selector = selectorMask();
    long seen = 0;
    int bits = 0;
    int overlapping = 0;
    boolean hasZero = false;
    for (Flag flag : flags) {
      hasZero |= flag.value() == 0;
      if ((flag.value() & ~selector) != 0) {
        bits++;
        overlapping += (seen & flag.value()) != 0 || Long.bitCount(flag.value()) > 1 ? 1 : 0;
        seen |= flag.value();
      }
    }
    boolean countsFromZero = hasZero && seen >= 0 && seen <= 3;
    return overlapping * 3 < bits && !countsFromZero;
  }

  /**
   * The low bits that hold one of several small numbers, as a socket's type does below
   * SOCK_NONBLOCK; or 0 if there are none.
   */
  public long selectorMask() {
    long numbers = 0;
    for (Flag flag : flags) {
      if (flag.value() >>> SELECTOR_BITS == 0 && Long.bitCount(flag.value()) > 1) {
        numbers |= flag.value();
      }
    }
    return numbers == 0 ? 0 : 2 * Long.highestOneBit(numbers) - 1;
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FlagsType that
        && name.equals(that.name)
        && format.equals(that.format)
        && flags.equals(that.flags);
  }
}
