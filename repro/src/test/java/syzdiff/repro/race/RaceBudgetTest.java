package syzdiff.repro.race;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;

class RaceBudgetTest {
  private final RaceBudget budget = new RaceBudget(true);

  private static Result took(int seconds) {
    return new Result(
        Result.Outcome.COMPLETED, List.of(), CallResult.NOT_RUN, Duration.ofSeconds(seconds));
  }

  @Test
  void aProgramCostsItsOwnTimeAndNotItsWaitInTheQueue() {
    budget.start(100);
    budget.charge(took(2), 60);

    assertThat(budget.allows(109)).isFalse();
    assertThat(budget.allows(110)).isTrue();
  }

  @Test
  void aPauseOfTheHostDoesNotStopTheCheck() {
    budget.start(100);
    budget.charge(took(600), 1);

    assertThat(budget.allows(105)).isTrue();
  }
}
