package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.minimization.Minimized;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.lab.Task;

/**
 * Decides whether a mismatch is the kernels' doing. Each step removes one other cause: reruns in
 * new processes remove chance, the saved states remove what fuzzing left behind, and new boots
 * remove what a boot or its saved state happens to have.
 */
final class Confirmation {
  /** Each costs a program on both kernels. */
  private static final int MAX_MINIMISING_RUNS = 120;

  /** A rerun that is lost with its VM says nothing, and is tried this often. */
  private static final int TRIES = 3;

  /**
   * Further boots for a difference with no changed code on its way. If each boot tossed a coin,
   * both kernels would repeat themselves in all of these once in 256 times.
   */
  private static final int BOOTS_WITHOUT_REACH = 4;

  /**
   * A difference that held throughout.
   *
   * @param tally the runs on each kernel
   */
  record Confirmed(
      Program program,
      Difference difference,
      boolean reachesPatch,
      List<CallRow> rows,
      Tally tally) {}

  private record Pair<T>(T patched, T base) {}

  private interface OnSide<T> {
    T run(Side side) throws InterruptedException;
  }

  private final Lab lab;
  private final int reruns;
  private final BiConsumer<Side, Crash> onCrash;
  private final Set<Integer> patchedBoots = new HashSet<>();
  private int minimisingRuns;

  Confirmation(Lab lab, int reruns, BiConsumer<Side, Crash> onCrash) {
    this.onCrash = onCrash;
    this.lab = lab;
    this.reruns = reruns;
  }

  /**
   * Empty if the mismatch is flaky.
   *
   * @param pairIsKnown this pair of endings is already traced to the patch, through another call
   */
  Optional<Confirmed> confirm(Mismatch mismatch, boolean pairIsKnown) throws InterruptedException {
    String title = mismatch.difference().title();
    for (int i = 0; i < reruns; i++) {
      if (rerun(mismatch.program(), mismatch.difference().call(), title).isEmpty()) {
        return Optional.empty();
      }
    }
    Minimized small =
        Minimizer.minimize(
            mismatch.program(),
            mismatch.difference().call(),
            Mode.ARGUMENTS,
            (program, call) ->
                minimisingRuns++ < MAX_MINIMISING_RUNS && rerun(program, call, title).isPresent());
    return fromSavedStates(small.program(), small.call(), title, pairIsKnown);
  }

  private Optional<Difference> rerun(Program program, int call, String title)
      throws InterruptedException {
    for (int i = 0; i < TRIES; i++) {
      Pair<Result> results = onBoth(side -> lab.kernel(side).executor().run(program, Recipe.CLEAN));
      if (results.patched().outcome() != Result.Outcome.LOST
          && results.base().outcome() != Result.Outcome.LOST) {
        return find(program, results.patched(), results.base(), call, title);
      }
    }
    return Optional.empty();
  }

  private static Optional<Difference> find(
      Program program, Result patched, Result base, int call, String title) {
    return Difference.between(program, patched, base).stream()
        .filter(found -> found.call() == call && found.title().equals(title))
        .findFirst();
  }

  private Optional<Confirmed> fromSavedStates(
      Program program, int call, String title, boolean pairIsKnown) throws InterruptedException {
    Result covered =
        lab.patched().executor().run(program, Recipe.CLEAN.withCollect(Collect.COVERAGE));
    boolean reaches = covered.answered() && lab.patch().reachedBy().test(program, covered);
    int boots = 1 + (reaches ? (pairIsKnown ? 0 : 1) : BOOTS_WITHOUT_REACH);
    List<Pair<Result>> runs = new ArrayList<>();
    Set<Difference> differences = new HashSet<>();
    for (int boot = 0; boot < boots; boot++) {
      boolean reboot = boot > 0;
      Pair<List<Result>> results = onBoth(side -> runReserved(side, program, reboot));
      for (int i = 0; i < reruns; i++) {
        Pair<Result> run = new Pair<>(results.patched().get(i), results.base().get(i));
        Optional<Difference> found = find(program, run.patched(), run.base(), call, title);
        found.ifPresent(differences::add);
        // Values too must be the same each time.
        if (found.isEmpty() || differences.size() > 1) {
          return Optional.empty();
        }
        runs.add(run);
      }
    }
    return Optional.of(
        new Confirmed(
            program,
            differences.iterator().next(),
            reaches,
            rows(program, runs),
            new Tally(runs.size(), runs.size(), patchedBoots.size())));
  }

  /** Holds one VM and waits for no other, so it cannot deadlock with the repro loop. */
  private List<Result> runReserved(Side side, Program program, boolean reboot)
      throws InterruptedException {
    List<Result> results = new ArrayList<>();
    try (Bench bench = new Bench(lab, side, Bench.Control.NONE)) {
      if (reboot) {
        bench.reboot();
      }
      for (int i = 0; i < reruns; i++) {
        bench.restore();
        Trial trial = bench.run(Recipe.once(program));
        if (trial instanceof Trial.Crashed crashed) {
          onCrash.accept(side, crashed.crash());
        }
        results.add(
            trial instanceof Trial.Survived survived
                ? survived.results().getFirst()
                : Result.unanswered(Result.Outcome.CRASHED));
      }
      if (side == Side.PATCHED) {
        patchedBoots.add(bench.boot());
      }
    }
    return results;
  }

  private static List<CallRow> rows(Program program, List<Pair<Result>> runs) {
    List<String> lines = ProgramText.format(program).lines().toList();
    List<List<Difference>> differences =
        runs.stream().map(run -> Difference.between(program, run.patched(), run.base())).toList();
    List<CallRow> rows = new ArrayList<>();
    for (int index = 0; index < program.size(); index++) {
      int call = index;
      Syscall syscall = program.call(call).syscall();
      rows.add(
          new CallRow(
              lines.get(call),
              Answer.of(syscall, runs.getLast().patched().calls().get(call)).toString(),
              Answer.of(syscall, runs.getLast().base().calls().get(call)).toString(),
              differences.stream().allMatch(run -> run.stream().anyMatch(d -> d.call() == call))));
    }
    return rows;
  }

  private static <T> Pair<T> onBoth(OnSide<T> work) throws InterruptedException {
    try (Task<T> base = Task.start("rerun on base", () -> work.run(Side.BASE))) {
      T patched = work.run(Side.PATCHED);
      return new Pair<>(patched, base.join());
    }
  }
}
