package syzdiff.prog.program;

import syzdiff.prog.types.Direction;
import syzdiff.prog.types.ResourceType;

/**
 * A resource: {@code uses / divisor + addend} if it uses a variable, and {@code value} if not.
 *
 * @param defines the variable that receives what the kernel writes here, or {@link Call#NONE}
 * @param uses the variable that is passed in, or {@link Call#NONE}
 * @param value 0 when a variable is used
 * @param divisor 0 for no division
 */
public record ResourceArg(
    ResourceType type,
    Direction direction,
    int defines,
    int uses,
    long value,
    long divisor,
    long addend)
    implements Arg {

  public static ResourceArg literal(ResourceType type, Direction direction, long value) {
    return new ResourceArg(type, direction, Call.NONE, Call.NONE, value, 0, 0);
  }

  public static ResourceArg using(ResourceType type, Direction direction, int variable) {
    return new ResourceArg(type, direction, Call.NONE, variable, 0, 0, 0);
  }

  public boolean usesVariable() {
    return uses != Call.NONE;
  }

  public boolean definesVariable() {
    return defines != Call.NONE;
  }

  public ResourceArg defining(int variable) {
    return variable == defines
        ? this
        : new ResourceArg(type, direction, variable, uses, value, divisor, addend);
  }

  /** Passes another variable, or with {@link Call#NONE} the resource's default value. */
  public ResourceArg withUse(int variable) {
    if (variable == Call.NONE) {
      return literal(type, direction, type.resource().defaultValue()).defining(defines);
    }
    return variable == uses
        ? this
        : new ResourceArg(type, direction, defines, variable, 0, divisor, addend);
  }
}
