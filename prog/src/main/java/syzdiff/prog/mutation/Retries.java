package syzdiff.prog.mutation;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;

/** What a program does after a failed call: it tries again. A wrong clean-up shows then. */
@Internal
public final class Retries {
  private Retries() {}

  /** The last call, which has a fault, once more with it and without; and after it has worked. */
  public static List<Program> of(Program program) {
    Call failing = program.call(program.size() - 1);
    if (!failing.definedVariables().isEmpty() || program.size() + 2 > Program.MAX_CALLS) {
      return List.of();
    }
    Call plain = failing.withProperties(CallProperties.NONE);
    List<Call> before = program.calls().subList(0, program.size() - 1);
    return Stream.of(
            List.of(failing, plain),
            List.of(failing, failing, plain),
            List.of(plain, failing, plain))
        .map(end -> new Program(Stream.concat(before.stream(), end.stream()).toList()))
        .toList();
  }
}
