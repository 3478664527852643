package syzdiff.repro.lab;

import java.util.List;
import java.util.stream.IntStream;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;

/**
 * Injected faults. Their numbers count allocations, so they shift with the kernel and its state.
 */
public final class Faults {
  private Faults() {}

  /** The calls that have a fault injected. */
  public static List<Integer> callsOf(Program program) {
    return IntStream.range(0, program.size())
        .filter(call -> number(program, call) > 0)
        .boxed()
        .toList();
  }

  public static int number(Program program, int call) {
    return program.call(call).properties().failNth();
  }

  /** The program with another fault number in one call; zero injects none. */
  public static Program withNumber(Program program, int call, int number) {
    Call old = program.call(call);
    return program.withCall(call, old.withProperties(old.properties().withFailNth(number)));
  }
}
