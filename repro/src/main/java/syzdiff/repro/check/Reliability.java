package syzdiff.repro.check;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Recipe;

/**
 * How often a recipe crashes the patched kernel. None of the trials that chose the recipe count,
 * since they were picked for crashing.
 *
 * @param recipe what was measured; it repeats if a single pass proved flaky
 * @param seen one crash for each title that it gave
 */
public record Reliability(Recipe recipe, Tally tally, List<Crash> seen) {
  /** More crashes would tighten the bound less than they cost. */
  private static final int ENOUGH_CRASHES = 10;

  /** Nearly always enough for {@link #ENOUGH_CRASHES} at a rate of a tenth. */
  private static final int MAX_RUNS = 250;

  /** A rate of a tenth gives no crash in this many runs once in 500 times. */
  private static final int HOPELESS_RUNS = 60;

  /** A reproducer that would need a longer check on base counts as unreliable. */
  private static final int MAX_BASE_RUNS = 2000;

  /** These choose a recipe, so they do not count towards its rate. */
  private static final int STEADY_TRIES = 2;

  private static final Duration AMPLIFY = Duration.ofMillis(500);

  /** Runs the recipe from the saved state until its rate is known well enough. */
  public static Reliability measure(Bench patched, Recipe recipe, Predicate<Report> wanted)
      throws InterruptedException {
    return measure(patched, recipe, recipe, wanted);
  }

  /**
   * Turns back to {@code whole} if that is steady and {@code recipe}, its minimised form, is not.
   * Minimising may drop the call that triggers a bug, if a timer or a stray packet often does too.
   */
  @Internal
  public static Reliability measure(
      Bench patched, Recipe recipe, Recipe whole, Predicate<Report> wanted)
      throws InterruptedException {
    Map<String, Crash> seen = new LinkedHashMap<>();
    Set<Integer> boots = new HashSet<>();
    Recipe measured = recipe;
    int crashes = 0;
    int runs = 0;
    while (!isSettled(crashes, runs)) {
      patched.restore();
      Optional<Crash> crash = patched.crashOf(measured).filter(c -> wanted.test(c.report()));
      boots.add(patched.boot());
      runs++;
      if (crash.isPresent()) {
        crashes++;
        seen.putIfAbsent(crash.get().report().title(), crash.get());
      } else if (measured.equals(recipe) && !recipe.repeats()) {
        // Many rounds in a trial raise its rate, and with it shorten the check on base.
        measured = isSteadier(patched, whole, recipe, wanted) ? whole : recipe.withRepeat(AMPLIFY);
        crashes = 0;
        runs = 0;
      }
    }
    return new Reliability(
        measured, new Tally(crashes, runs, boots.size()), List.copyOf(seen.values()));
  }

  private static boolean isSteadier(
      Bench patched, Recipe whole, Recipe small, Predicate<Report> wanted)
      throws InterruptedException {
    boolean steady =
        whole.programs().size() == 1 && !whole.repeats() && whole.calls() > small.calls();
    for (int run = 0; steady && run < STEADY_TRIES; run++) {
      patched.restore();
      steady = patched.crashOf(whole).filter(crash -> wanted.test(crash.report())).isPresent();
    }
    return steady;
  }

  private static boolean isSettled(int crashes, int runs) {
    return (runs == Certainty.STEADY_RUNS && crashes == runs)
        || crashes == ENOUGH_CRASHES
        || runs == (crashes == 0 ? HOPELESS_RUNS : MAX_RUNS);
  }

  /** The runs that base must survive, or empty if the recipe is too flaky for any to be enough. */
  public OptionalInt baseRuns() {
    int runs = Certainty.baseRuns(tally.crashes(), tally.runs());
    return runs <= MAX_BASE_RUNS ? OptionalInt.of(runs) : OptionalInt.empty();
  }
}
