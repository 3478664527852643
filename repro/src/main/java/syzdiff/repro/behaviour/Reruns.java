package syzdiff.repro.behaviour;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.lab.Task;

/**
 * Runs a program on both kernels at once, for one check. Each method throws {@link
 * AbandonedException} if the check is cancelled, or if a reserved VM crashes or keeps failing.
 */
final class Reruns {
  /** What a program costs a VM beyond the time that its guest reports. */
  private static final Duration HANDOVER = Duration.ofMillis(5);

  /** What each kernel gave. */
  record Pair<T>(T patched, T base) {}

  private interface OnSide<T> {
    T run(Side side) throws InterruptedException;
  }

  private final Lab lab;
  private final Bench.Control control;
  private final BiConsumer<Side, Crash> onCrash;
  private final Set<Integer> patchedBoots = new HashSet<>();
  private double patchedSeconds;

  Reruns(Lab lab, Bench.Control control, BiConsumer<Side, Crash> onCrash) {
    this.lab = lab;
    this.control = control;
    this.onCrash = onCrash;
  }

  /**
   * Runs in a new process on VMs that go on fuzzing. Empty if one was lost or crashed, which the
   * fuzzing itself reports.
   */
  Optional<Pair<Result>> besideFuzzing(Program program, RunOptions options)
      throws InterruptedException {
    requireWanted();
    Pair<Result> run = onBoth(side -> lab.kernel(side).executor().run(program, options));
    patchedSeconds += seconds(run.patched());
    return Optional.of(run).filter(both -> both.patched().answered() && both.base().answered());
  }

  /** The same on the patched kernel alone, which must answer. */
  Result onPatched(Program program, RunOptions options) throws InterruptedException {
    requireWanted();
    Result result = lab.patched().executor().run(program, options);
    patchedSeconds += seconds(result);
    if (!result.answered()) {
      throw new AbandonedException("the patched VM crashed or was lost");
    }
    return result;
  }

  /** What the runs beside the fuzzing have cost it. Their wait in its queue has cost nothing. */
  double patchedSeconds() {
    return patchedSeconds;
  }

  static double seconds(Result result) {
    return result.elapsed().plus(HANDOVER).toNanos() / 1e9;
  }

  private void requireWanted() {
    if (control.isCancelled()) {
      throw new AbandonedException("it was cancelled");
    }
  }

  /** Runs once from the saved states, with coverage on the patched kernel. */
  Pair<Result> covered(Program program) throws InterruptedException {
    Recipe plain = Recipe.once(program);
    Recipe covered = plain.withOptions(Recipe.CLEAN.withCollect(Collect.COVERAGE));
    return onBoth(side -> {
      try (Bench bench = Bench.unsymbolised(lab, side, control)) {
        return run(bench, side, side == Side.PATCHED ? covered : plain);
      }
    });
  }

  /** Runs from the saved states with each of the options, after a new boot if asked. */
  List<Pair<Result>> fromSavedStates(Program program, List<RunOptions> options, boolean reboot)
      throws InterruptedException {
    Pair<List<Result>> results = onBoth(side -> runReserved(side, program, options, reboot));
    List<Pair<Result>> runs = new ArrayList<>();
    for (int i = 0; i < options.size(); i++) {
      runs.add(new Pair<>(results.patched().get(i), results.base().get(i)));
    }
    return runs;
  }

  /** How many boots of the patched kernel {@link #fromSavedStates} has used. */
  int boots() {
    return patchedBoots.size();
  }

  /** Holds one VM and waits for no other, so it cannot deadlock with the repro loop. */
  private List<Result> runReserved(
      Side side, Program program, List<RunOptions> options, boolean reboot)
      throws InterruptedException {
    List<Result> results = new ArrayList<>();
    try (Bench bench = Bench.unsymbolised(lab, side, control)) {
      if (reboot) {
        bench.reboot();
      }
      for (RunOptions each : options) {
        results.add(run(bench, side, Recipe.once(program).withOptions(each)));
      }
      if (side == Side.PATCHED) {
        patchedBoots.add(bench.boot());
      }
    }
    return results;
  }

  private Result run(Bench bench, Side side, Recipe recipe) throws InterruptedException {
    bench.restore();
    return switch (bench.run(recipe)) {
      case Trial.Survived survived -> survived.results().getFirst();
      case Trial.Crashed crashed -> {
        onCrash.accept(side, crashed.crash());
        throw new AbandonedException("it crashed the " + side.label() + " kernel");
      }
      case Trial.Failed failed -> throw new AbandonedException(failed.reason());
    };
  }

  private static <T> Pair<T> onBoth(OnSide<T> work) throws InterruptedException {
    try (Task<T> base = Task.start("rerun on base", () -> work.run(Side.BASE))) {
      T patched;
      try {
        patched = work.run(Side.PATCHED);
      } catch (AbandonedException e) {
        // Base may be about to show the same crash, which an interrupt would lose.
        base.join();
        throw e;
      }
      return new Pair<>(patched, base.join());
    }
  }
}
