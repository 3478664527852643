package syzdiff.app.review;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the first bad step, given that step 0 is good and the last one is bad. */
final class Bisection {
  private Bisection() {}

  enum Answer {
    GOOD,
    BAD,
    SKIP
  }

  interface Test {
    Answer at(int step) throws InterruptedException;
  }

  /**
   * @param skipped the steps between the last good one and {@code step}, none of which could be
   *     tested
   */
  record Found(int step, List<Integer> skipped) {}

  static Found firstBad(int last, Test test) throws InterruptedException {
    int good = 0;
    int bad = last;
    List<Integer> open = new ArrayList<>(IntStream.range(1, last).boxed().toList());
    while (!open.isEmpty()) {
      int step = open.remove(open.size() / 2);
      switch (test.at(step)) {
        case GOOD -> {
          good = step;
          open.removeIf(other -> other < step);
        }
        case BAD -> {
          bad = step;
          open.removeIf(other -> other > step);
        }
        case SKIP -> {}
      }
    }
    return new Found(bad, IntStream.range(good + 1, bad).boxed().toList());
  }
}
