package syzdiff.prog.generation;

import java.util.Optional;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;

/**
 * Makes a call repeat another call's input. The kernel finds what to change or remove by comparing
 * such data with what was added, and two values made apart are hardly ever equal.
 */
final class Echoes {
  private Echoes() {}

  /**
   * The call with the other's value behind each input pointer of the same type, if there is one.
   */
  static Optional<Call> of(Call call, Call other) {
    Call echo = call;
    for (int i = 0; i < call.args().size(); i++) {
      if (call.args().get(i) instanceof PointerArg own && own.type().direction() == Direction.IN) {
        for (Arg arg : other.args()) {
          if (arg instanceof PointerArg model
              && model.type().equals(own.type())
              && isEchoable(model)) {
            echo = echo.withArg(i, model);
            break;
          }
        }
      }
    }
    return echo.equals(call) ? Optional.empty() : Optional.of(Lengths.assign(echo));
  }

  /** File names have a pool of their own. A value that makes a resource must exist only once. */
  private static boolean isEchoable(PointerArg model) {
    return model.pointee() != null
        && !model.isSquashed()
        && !(model.pointee() instanceof DataArg data
            && data.type().kind() == BufferType.Kind.FILENAME)
        && !definesResource(model);
  }

  private static boolean definesResource(Arg arg) {
    return (arg instanceof ResourceArg resource && resource.definesVariable())
        || arg.children().stream().anyMatch(Echoes::definesResource);
  }
}
