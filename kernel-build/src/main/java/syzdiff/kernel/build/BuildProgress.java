package syzdiff.kernel.build;

import java.time.Duration;
import java.util.Optional;

/**
 * How far a build is.
 *
 * @param objects compiled so far; 0 outside {@link Stage#COMPILING}
 * @param estimate a guess at how many there will be, always above {@code objects} while compiling
 * @param left a guess at the time that compiling and linking will still take
 */
public record BuildProgress(Stage stage, int objects, int estimate, Optional<Duration> left) {
  public BuildProgress(Stage stage, int objects, int estimate) {
    this(stage, objects, estimate, Optional.empty());
  }

  /** The steps of a build, in order. A cached kernel goes through none. */
  public enum Stage {
    WAITING("waiting for another build of the same source"),
    UNPACKING("unpacking the source"),
    PATCHING("preparing the tree"),
    CONFIGURING("configuring"),
    COMPILING("compiling"),
    STORING("storing the kernel");

    private final String words;

    Stage(String words) {
      this.words = words;
    }
  }

  static BuildProgress at(Stage stage) {
    return new BuildProgress(stage, 0, 0);
  }

  /** For a progress line, such as "compiling: 120 of about 1300 objects, 9 min left". */
  public String describe() {
    return stage == Stage.COMPILING
        ? "%s: %d of about %d objects%s"
            .formatted(stage.words, objects, estimate, left.map(BuildProgress::roughly).orElse(""))
        : stage.words;
  }

  private static String roughly(Duration left) {
    long seconds = left.toSeconds() + 1;
    return seconds > 90
        ? ", %d min left".formatted(Math.ceilDiv(seconds, 60))
        : ", %d s left".formatted(Math.ceilDiv(seconds, 5) * 5);
  }
}
