package syzdiff.kernel.build;

/**
 * How far a build is.
 *
 * @param objects compiled so far; 0 outside {@link Stage#COMPILING}
 * @param estimate a guess at how many there will be, always above {@code objects} while compiling
 */
public record BuildProgress(Stage stage, int objects, int estimate) {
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

  /** For a progress line, such as "compiling: 120 of about 1300 objects". */
  public String describe() {
    return stage == Stage.COMPILING
        ? "%s: %d of about %d objects".formatted(stage.words, objects, estimate)
        : stage.words;
  }
}
