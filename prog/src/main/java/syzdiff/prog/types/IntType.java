package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkArgument;

import org.jspecify.annotations.Nullable;

/** A plain integer, anywhere in its range if it has one. */
public record IntType(String name, IntFormat format, @Nullable Range range) implements NumberType {
  /** {@code min}, {@code min + step} and so on up to {@code max}. It may span zero. */
  public record Range(long min, long max, long step) {
    public Range {
      checkArgument(step != 0, "a range needs a step");
    }

    /** The number of steps from the first value to the last, unsigned. */
    public long steps() {
      return Long.divideUnsigned(max - min, step);
    }

    public boolean contains(long value) {
      return Long.compareUnsigned(value - min, max - min) <= 0
          && Long.remainderUnsigned(value - min, step) == 0;
    }
  }
}
