package syzdiff.prog.program;

import syzdiff.prog.types.Direction;
import syzdiff.prog.types.NumberType;

/** An integer, constant, flags, length, per-process offset or checksum (always 0 here). */
public record NumberArg(NumberType type, Direction direction, long value) implements Arg {
  public NumberArg withValue(long newValue) {
    return newValue == value ? this : new NumberArg(type, direction, newValue);
  }
}
