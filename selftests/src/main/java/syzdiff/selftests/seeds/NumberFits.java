package syzdiff.selftests.seeds;

import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.ProcType;

/** Recorded numbers as arguments. */
final class NumberFits {
  private NumberFits() {}

  /** Null if the type stands for another constant. */
  static @Nullable Fit of(NumberType type, Direction direction, long recorded) {
    long value = type.format().truncate(recorded);
    NumberArg arg = new NumberArg(type, direction, value);
    return switch (type) {
      case ConstType constant when isConstant(constant, value) ->
          new Fit(arg.withValue(constant.value()), value == 0 ? 0 : Fit.EXACT);
      case ConstType constant -> constant.value() == 0 ? new Fit(arg, Fit.FORCED) : null;
      case FlagsType flags -> new Fit(arg, hasFlags(flags, value));
      case IntType(var name, var format, IntType.Range range) when range != null ->
          new Fit(arg, range.contains(value) ? 0 : Fit.UNLIKELY);
      case IntType integer -> new Fit(arg, 0);
      case LengthType length -> new Fit(arg, 0);
      // One value for all, so that a test's bind and connect agree on a port that the kernel chose.
      case ProcType proc -> new Fit(arg.withValue(0), 0);
      case ChecksumType checksum -> new Fit(arg.withValue(0), 0);
    };
  }

  /** A register may hold a negative int with or without its sign extended. */
  private static boolean isConstant(ConstType type, long value) {
    return value == type.format().truncate(type.value())
        || value == Integer.toUnsignedLong((int) type.value())
        || value == (int) type.value();
  }

  private static int hasFlags(FlagsType type, long value) {
    long covered = 0;
    for (FlagsType.Flag flag : type.flags()) {
      if (type.format().truncate(flag.value()) == value) {
        return value == 0 ? 0 : Fit.LIKELY;
      }
      covered |= (flag.value() & ~value) == 0 ? flag.value() : 0;
    }
    return covered == value && type.isBitmask() ? 0 : Fit.UNLIKELY;
  }
}
