package syzdiff.fuzzer.engine;

import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;

/** Fails each allocation of a call in turn. */
final class FaultJob {
  /** Calls with more fault points than this are looping over one of them. */
  private static final int MAX_FAULTS = 60;

  private FaultJob() {}

  static void run(ProgramExecutor executor, Program program, int call) throws InterruptedException {
    Call victim = program.calls().get(call);
    for (int nth = 1; nth <= MAX_FAULTS; nth++) {
      Program faulty =
          program.withCall(call, victim.withProperties(new CallProperties(nth, false, 0)));
      Result result = executor.run(faulty, RunOptions.FUZZ);
      if (result.answered() && !result.calls().get(call).faultInjected()) {
        return;
      }
    }
  }
}
