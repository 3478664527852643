package syzdiff.repro.leak;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LeakBudgetTest {
  private double now;
  private final LeakBudget budget = new LeakBudget(() -> now);

  @Test
  void theFirstMinuteHasNoTurnButAShortRunGetsALastOne() {
    now = 59;
    assertThat(budget.allowsTurn()).isFalse();
    assertThat(budget.allowsLastTurn()).isTrue();
  }

  @Test
  void turnsThatOverrunStillGetATenthOfAnHour() {
    double spent = 0;
    while (now < 3600) {
      double seconds = budget.allowsTurn() ? 2 * budget.turnSeconds() : 0;
      if (seconds > 0) {
        budget.spend(seconds);
      }
      spent += seconds;
      now += seconds + 1;
    }
    assertThat(spent).isBetween(300.0, 360.0);
  }
}
