package syzdiff.prog.minimization;

import java.util.List;
import java.util.function.UnaryOperator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;

/** Minimises with few executions: bold guesses first, then what is left one piece at a time. */
public final class Minimizer {
  private Minimizer() {}

  /**
   * The oracle is taken to hold for the given program. It is never asked about the same program
   * twice, nor about an empty one.
   *
   * @param keepCall a call that must stay, or -1
   */
  public static Minimized minimize(Program program, int keepCall, Mode mode, Oracle oracle)
      throws InterruptedException {
    Search search = new Search(program, keepCall, oracle);
    new CallRemoval(search).run();
    dropProperties(search);
    if (mode == Mode.ARGUMENTS) {
      new ArgSimplification(search).run();
    }
    return search.best();
  }

  private static void dropProperties(Search search) throws InterruptedException {
    List<Call> plain =
        search.program().calls().stream()
            .map(call -> call.withProperties(CallProperties.NONE))
            .toList();
    search.tryProgram(new Program(plain));
    List<UnaryOperator<CallProperties>> drops =
        List.of(
            old -> old.withRerun(0),
            old -> old.withAsync(false),
            old -> old.withFailNth(0),
            old -> old.withPreemption(null));
    for (int i = 0; i < search.program().size(); i++) {
      for (UnaryOperator<CallProperties> drop : drops) {
        Call call = search.program().call(i);
        search.tryCall(i, call.withProperties(drop.apply(call.properties())));
      }
    }
  }
}
