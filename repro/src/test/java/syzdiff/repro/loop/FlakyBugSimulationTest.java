package syzdiff.repro.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.repro.check.Certainty;
import syzdiff.repro.check.Reliability;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Journal;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * Puts flaky bugs through the real measurement and check on base. Each run crashes with a fixed
 * chance. Repeating a program does not raise it, and variants never crash, so only the counted runs
 * can catch base: the worst case for the bound.
 */
class FlakyBugSimulationTest {
  private static final int BUGS = 1000;
  private static final Report BUG = Fakes.warning("victim", "caller");
  private static final Program PROGRAM = Fakes.program("read");
  private static final Recipe RECIPE = Recipe.once(PROGRAM).patient();
  private static final Program HARMLESS = Fakes.program("getpid");

  @ParameterizedTest(name = "patched {0}, base {1}")
  @CsvSource({
    "1, 0.1",
    "0.8, 0.1",
    "0.5, 0.1",
    "0.3, 0.1",
    "0.2, 0.1",
    "0.15, 0.075",
    "0.1, 0.05",
    "0.1, 0.1",
    "0.3, 0.9"
  })
  void accusesAtMostOneInAHundredBugsThatBaseHasToo(double onPatched, double onBase)
      throws Exception {
    assertThat(accusations(onPatched, onBase)).isLessThanOrEqualTo(BUGS / 100);
  }

  @ParameterizedTest(name = "patched {0}")
  @ValueSource(doubles = {1, 0.5, 0.2, 0.1})
  void accusesNearlyEveryBugThatOnlyThePatchedKernelHas(double onPatched) throws Exception {
    assertThat(accusations(onPatched, 0)).isGreaterThanOrEqualTo(BUGS * 99 / 100);
  }

  @Test
  void aReproducerThatMinimisingMadeFlakyGetsItsCallsBack() throws Exception {
    Fakes fakes = new Fakes();
    Dice dice = Dice.seeded(1);
    fakes.mutation = (unused, program) -> HARMLESS;
    fakes.patched.bug = run -> run.has("getpid") || dice.chance(0.3) ? BUG : null;
    Recipe whole = Recipe.once(PROGRAM.concat(HARMLESS)).patient();
    Lab lab = fakes.lab();
    try (Bench patched = new Bench(lab, Side.PATCHED, Bench.Control.NONE)) {
      Reliability measured = Reliability.measure(patched, RECIPE, whole, BUG::equals);
      assertThat(measured.recipe()).isEqualTo(whole);
      assertThat(measured.baseRuns()).hasValue(Certainty.MIN_BASE_RUNS);
    }
  }

  private static int accusations(double onPatched, double onBase) throws InterruptedException {
    Fakes fakes = new Fakes();
    Dice patchedDice = Dice.seeded(1);
    Dice baseDice = Dice.seeded(2);
    fakes.mutation = (dice, program) -> HARMLESS;
    fakes.patched.bug = run -> patchedDice.chance(onPatched) ? BUG : null;
    fakes.base.bug = run -> run.has("read") && baseDice.chance(onBase) ? BUG : null;
    Lab lab = fakes.lab();
    int accusations = 0;
    long baseRuns = 0;
    for (int i = 0; i < BUGS; i++) {
      BaseTrial trial =
          new BaseTrial(lab, Bench.Control.NONE, lab.dice(), new Journal(lab.clock(), ""));
      try (Bench patched = new Bench(lab, Side.PATCHED, Bench.Control.NONE)) {
        Conclusion conclusion = trial.run(patched, RECIPE, RECIPE, BUG::equals, List.of(BUG));
        accusations += conclusion.outcome().kind() == Outcome.Kind.BASE_SURVIVED ? 1 : 0;
        baseRuns += conclusion.base().runs();
      }
    }
    System.out.printf(
        "patched %s, base %s: %d of %d accused, %d runs on base each%n",
        onPatched, onBase, accusations, BUGS, baseRuns / BUGS);
    return accusations;
  }
}
