package syzdiff.repro.loop;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.repro.check.Certainty;
import syzdiff.repro.check.Reliability;
import syzdiff.repro.check.SurvivalCheck;
import syzdiff.repro.check.Variants;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * Runs a reproducer that the user gave on both kernels, to show whether the patch fixes its bug.
 */
final class KnownReproducer {
  /** What the user's reproducer gets to show a crash in, before it counts as showing none. */
  private static final List<Duration> REPEATS =
      List.of(Duration.ZERO, Duration.ofSeconds(1), Duration.ofSeconds(10));

  private KnownReproducer() {}

  static KnownResult check(Lab lab, Casebook casebook, List<Program> programs)
      throws InterruptedException {
    Recipe recipe = new Recipe(programs, Recipe.CLEAN, Duration.ZERO, Recipe.SHORT_LINGER);
    Optional<Crash> first = Optional.empty();
    try (Bench base = new Bench(lab, Side.BASE, Bench.Control.NONE)) {
      for (int i = 0; first.isEmpty() && i < REPEATS.size(); i++) {
        recipe = recipe.withRepeat(REPEATS.get(i));
        first = base.crashOf(recipe);
      }
    }
    try (Bench patched = new Bench(lab, Side.PATCHED, Bench.Control.NONE)) {
      if (first.isPresent()) {
        casebook.sighted(Side.BASE, first.get());
        return checkFix(lab, casebook, patched, recipe, first.get().report());
      }
      Optional<Crash> crash = patched.crashOf(recipe);
      crash.ifPresent(found -> casebook.sighted(Side.PATCHED, found));
      return crash.isPresent() ? KnownResult.CRASHES_PATCHED : KnownResult.CRASHES_NEITHER;
    }
  }

  /** The check of an accusation, with the kernels changing places. */
  private static KnownResult checkFix(
      Lab lab, Casebook casebook, Bench patched, Recipe given, Report known)
      throws InterruptedException {
    Reliability onBase;
    try (Bench base = new Bench(lab, Side.BASE, Bench.Control.NONE)) {
      onBase = Reliability.measure(base, given, report -> true);
    }
    Recipe recipe = onBase.recipe();
    Predicate<Report> sameBug = report -> lab.patch().sameBug(List.of(report), known);
    SurvivalCheck check = new SurvivalCheck(recipe, sameBug);
    check.runUntil(patched, onBase.baseRuns().orElse(Certainty.MIN_BASE_RUNS));
    Optional<Crash> crash = check.crash();
    if (crash.isEmpty()) {
      crash = Variants.sweepFaults(patched, recipe, sameBug);
    }
    if (crash.isPresent()) {
      casebook.sighted(Side.PATCHED, crash.get());
      return KnownResult.CRASHES_PATCHED;
    }
    Outcome outcome =
        Outcome.of(
            Outcome.Kind.BASE_CRASHED,
            "the given reproducer crashed base in %d of %d runs, and the patched kernel in 0 of %d",
            onBase.tally().crashes(),
            onBase.tally().runs(),
            check.tally().runs());
    casebook.amend(
        known.title(),
        found -> {
          if (found.isBaseOnly()) {
            found.facts = found.facts.withOutcome(outcome);
            found.setReproducer(recipe.describe(lab.environment()));
            found.draft.runs(Side.PATCHED, check.tally(), 0).runs(Side.BASE, onBase.tally(), 0);
          }
        });
    return onBase.baseRuns().isPresent() ? KnownResult.FIXED : KnownResult.INCONCLUSIVE;
  }
}
