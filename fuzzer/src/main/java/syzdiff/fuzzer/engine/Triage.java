package syzdiff.fuzzer.engine;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Optional;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.minimization.Minimized;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.program.Program;

/** Confirms from a clean state that a call does something new, and shrinks its program. */
final class Triage {
  private static final RunOptions CLEAN = new RunOptions(Collect.COVERAGE, true, true);

  /** A confirmed program, with its last run. */
  record Triaged(Program program, int call, Result result) {
    long[] coverage() {
      LongSet points = new LongOpenHashSet(result.background().coverage());
      result.calls().forEach(each -> points.addAll(LongArrayList.wrap(each.coverage())));
      return points.toLongArray();
    }

    CallResult callResult() {
      return result.calls().get(call);
    }
  }

  private final ProgramExecutor executor;
  private final boolean thrifty;

  /**
   * @param thrifty a clean state, which can cost ten programs' time, is only for a program that was
   *     shrunk to reach new points near the aim
   */
  Triage(ProgramExecutor executor, boolean thrifty) {
    this.thrifty = thrifty;
    this.executor = executor;
  }

  /**
   * Returns nothing if all of the goal was flaky. A clean state is dear, so only the last run has
   * one: leftovers in a reused process may stand in for a call that minimisation removed.
   */
  Optional<Triaged> run(Program program, int call, Goal wanted, boolean minimize)
      throws InterruptedException {
    RunOptions reused = RunOptions.FUZZ.withCollect(wanted.needs());
    // Interrupts add stray edges to any run, but seldom to the code near the aim.
    if (!minimize && wanted instanceof Goal.Reach) {
      return confirm(program, call, wanted, false);
    }
    Result again = executor.run(program, reused);
    if (!again.answered() || wanted.narrow(again, call).size() == 0) {
      return Optional.empty();
    }
    Goal goal = wanted.narrow(again, call);
    if (minimize) {
      Minimized small =
          Minimizer.minimize(
              program,
              call,
              Mode.CALLS,
              (part, kept) -> goal.metBy(executor.run(part, reused), kept));
      Optional<Triaged> confirmed =
          confirm(small.program(), small.call(), goal, !small.program().equals(program));
      if (confirmed.isPresent() || small.program().equals(program)) {
        return confirmed;
      }
    }
    return confirm(program, call, goal, false);
  }

  private Optional<Triaged> confirm(Program program, int call, Goal goal, boolean shrunk)
      throws InterruptedException {
    Result result =
        executor.run(program, CLEAN.withFresh(!thrifty || (shrunk && goal instanceof Goal.Reach)));
    return result.answered() && goal.narrow(result, call).size() > 0
        ? Optional.of(new Triaged(program, call, result))
        : Optional.empty();
  }
}
