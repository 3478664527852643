package syzdiff.repro.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class CertaintyTest {
  @Test
  void aSteadyReproducerNeedsTheFewestRuns() {
    assertThat(Certainty.baseRuns(Certainty.STEADY_RUNS, Certainty.STEADY_RUNS))
        .isEqualTo(Certainty.MIN_BASE_RUNS)
        .isEqualTo(51);
  }

  @Test
  void theBoundMatchesItsClosedForms() {
    double alpha = 0.005 / 3;
    assertThat(Certainty.lowestRate(7, 7)).isCloseTo(Math.pow(alpha, 1.0 / 7), within(1e-6));
    assertThat(Certainty.lowestRate(1, 40))
        .isCloseTo(1 - Math.pow(1 - alpha, 1.0 / 40), within(1e-6));
  }

  @Test
  void noNumberOfRunsIsEnoughForAReproducerThatNeverCrashed() {
    assertThat(Certainty.baseRuns(0, 60)).isEqualTo(Integer.MAX_VALUE);
  }
}
