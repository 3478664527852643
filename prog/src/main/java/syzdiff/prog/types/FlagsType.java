package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A set of named values: bits to combine, or alternatives. */
public record FlagsType(String name, IntFormat format, List<Flag> flags) implements NumberType {
  /** A value and its symbolic name, which is empty for a literal. */
  public record Flag(String name, long value) {}

  public FlagsType {
    checkArgument(!flags.isEmpty(), "flags %s have no values", name);
    flags = List.copyOf(flags);
  }

  /** Whether the values are mostly separate bits, so that it makes sense to combine them. */
  public boolean isBitmask() {
    long seen = 0;
    int overlapping = 0;
    for (Flag flag : flags) {
      if ((seen & flag.value()) != 0) {
        overlapping++;
      }
      seen |= flag.value();
    }
    return overlapping * 4 < flags.size();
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
