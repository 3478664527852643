package syzdiff.fuzzer.engine;

import syzdiff.prog.minimization.Mode;

import java.util.Arrays;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.prog.minimization.Minimized;
import syzdiff.prog.minimization.Minimizer;
import java.util.Optional;
import syzdiff.prog.program.Program;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import java.util.stream.Stream;
import syzdiff.prog.types.Target;
import static java.util.Objects.requireNonNull;

/** Confirms from a clean state that a call does something new, and shrinks its program. */
final class Triage {
  private static final RunOptions CLEAN = new RunOptions(Collect.COVERAGE, true, true);

  /** With the run that found it, a goal must be met three times to count as stable. */
  private static final int CONFIRMATIONS = 2;

  /** A confirmed program, with its last run. */
  record Triaged(Program program, int call, Result result) {
    long[] coverage() {
      return Stream.concat(result.calls().stream(), Stream.of(result.background()))
          .flatMapToLong(each -> Arrays.stream(each.coverage()))
          .distinct()
          .toArray();
    }

    CallResult callResult() {
      return result.calls().get(call);
    }
  }

  private final Target target;
  private final ProgramExecutor executor;

  Triage(Target target, ProgramExecutor executor) {
    this.target = target;
    this.executor = executor;
  }

  /** Returns nothing if all of the goal was flaky. */
  Optional<Triaged> run(Program program, int call, Goal wanted, boolean minimize)
      throws InterruptedException {
    Goal goal = wanted;
    Triaged confirmed = null;
    // Interrupts add stray edges to any run, but seldom to the code near the aim.
    int confirmations = wanted instanceof Goal.Signal ? CONFIRMATIONS : 1;
    for (int run = 0; run < confirmations; run++) {
      Result result = executor.run(program, CLEAN);
      if (!result.answered()) {
        return Optional.empty();
      }
      goal = goal.narrow(result, call);
      if (goal.size() == 0) {
        return Optional.empty();
      }
      confirmed = new Triaged(program, call, result);
    }
    return Optional.of(minimize ? shrink(requireNonNull(confirmed), goal) : requireNonNull(confirmed));
  }

  private Triaged shrink(Triaged whole, Goal goal) throws InterruptedException {
    RunOptions options = RunOptions.FUZZ.withCollect(goal.needs());
    Minimized small =
        Minimizer.minimize(
            target,
            whole.program(),
            whole.call(),
            Mode.CALLS,
            (program, call) -> goal.metBy(executor.run(program, options), call));
    if (small.program().equals(whole.program())) {
      return whole;
    }
    // Minimisation ran in reused processes, whose leftovers may have stood in for a removed call.
    Result result = executor.run(small.program(), CLEAN);
    return goal.metBy(result, small.call())
        ? new Triaged(small.program(), small.call(), result)
        : whole;
  }
}
