package syzdiff.app.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BisectionTest {
  private static Bisection.Found bisect(int steps, int guilty, Set<Integer> broken)
      throws InterruptedException {
    return Bisection.firstBad(
        steps,
        step ->
            broken.contains(step)
                ? Bisection.Answer.SKIP
                : step >= guilty ? Bisection.Answer.BAD : Bisection.Answer.GOOD);
  }

  @Test
  void findsEveryGuiltyStep() throws InterruptedException {
    for (int steps = 1; steps <= 9; steps++) {
      for (int guilty = 1; guilty <= steps; guilty++) {
        assertThat(bisect(steps, guilty, Set.of()))
            .isEqualTo(new Bisection.Found(guilty, List.of()));
      }
    }
  }

  @Test
  void stepsThatCannotBeTestedShareTheBlameOnlyIfTheyMightBeGuilty() throws InterruptedException {
    assertThat(bisect(7, 3, Set.of(3, 4))).isEqualTo(new Bisection.Found(5, List.of(3, 4)));
    assertThat(bisect(7, 6, Set.of(4))).isEqualTo(new Bisection.Found(6, List.of()));
  }
}
