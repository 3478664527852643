package syzdiff.repro.leak;

import java.util.ArrayList;
import java.util.List;
import syzdiff.executor.request.Result;
import syzdiff.prog.mutation.WrongArguments;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Faults;

/** Variants of a program in which a call fails on purpose. */
final class ErrorPaths {
  private static final int MAX_WRONG_ARGUMENTS = 32;

  /** Calls with more fault points than this are looping over one of them. */
  private static final int MAX_FAULTS = 60;

  /** Runs a program once. */
  @FunctionalInterface
  interface Attempt {
    Result run(Program program) throws InterruptedException;
  }

  private ErrorPaths() {}

  /** Runs the last call with each wrong argument, and then with each allocation failed. */
  static void explore(Program program, boolean injectsFaults, Attempt attempt)
      throws InterruptedException {
    int call = program.size() - 1;
    for (Program wrong : WrongArguments.of(program, call, MAX_WRONG_ARGUMENTS)) {
      if (!attempt.run(wrong).answered()) {
        return;
      }
    }
    if (injectsFaults) {
      faultsOf(program, call, attempt);
    }
  }

  /** Fault numbers do not carry over between kernels, so this gives all that this kernel has. */
  static List<Program> otherFaults(Program program, CountingVm vm) throws InterruptedException {
    List<Program> variants = new ArrayList<>();
    for (int call : Faults.callsOf(program)) {
      variants.addAll(faultsOf(program, call, variant -> vm.run(List.of(variant)).getFirst()));
    }
    return variants;
  }

  /** Up to the first number that fails nothing. */
  private static List<Program> faultsOf(Program program, int call, Attempt attempt)
      throws InterruptedException {
    List<Program> variants = new ArrayList<>();
    for (int number = 1; number <= MAX_FAULTS; number++) {
      variants.add(Faults.withNumber(program, call, number));
      Result result = attempt.run(variants.getLast());
      if (!result.answered() || !result.calls().get(call).faultInjected()) {
        break;
      }
    }
    return variants;
  }
}
