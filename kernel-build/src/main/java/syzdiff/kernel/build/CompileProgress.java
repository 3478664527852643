package syzdiff.kernel.build;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import syzdiff.kernel.build.BuildProgress.Stage;

/** Guesses how many objects a build has left, and how long they will take. */
final class CompileProgress {
  /** The first objects are slow, since the build's own tools are made beside them. */
  private static final int OBJECTS_FOR_A_RATE = 40;

  private final int expected;
  private final int all;
  private final Optional<Duration> lastSmallBuild;
  private final Supplier<Duration> elapsed;
  private int done;

  /**
   * @param expected the objects that are known to be stale
   * @param all those of a full build
   * @param lastSmallBuild how long a build of few objects took, which is mostly linking
   */
  CompileProgress(
      int expected, int all, Optional<Duration> lastSmallBuild, Supplier<Duration> elapsed) {
    this.expected = expected;
    this.all = all;
    this.lastSmallBuild = lastSmallBuild;
    this.elapsed = elapsed;
  }

  void objectDone() {
    done++;
  }

  boolean isSmall() {
    return done < OBJECTS_FOR_A_RATE;
  }

  BuildProgress now() {
    // Well past the guess, a header or an option has changed that most files depend on.
    int estimate = Math.max(done + 1, done > 3 * expected ? all : expected);
    return new BuildProgress(Stage.COMPILING, done, estimate, left(estimate));
  }

  private Optional<Duration> left(int estimate) {
    if (!isSmall()) {
      Duration objects = elapsed.get().multipliedBy(estimate - done).dividedBy(done);
      return Optional.of(objects.plus(lastSmallBuild.orElse(Duration.ZERO)));
    }
    return lastSmallBuild
        .filter(unused -> estimate < OBJECTS_FOR_A_RATE)
        .map(usual -> usual.minus(elapsed.get()))
        .filter(Duration::isPositive);
  }
}
