package syzdiff.kernel.setup;

/** One thing that the set-up check found. Anything but {@link Level#OK} says what to do. */
public record Diagnosis(Level level, String text) {
  /** How bad it is. */
  public enum Level {
    OK,
    /** The job runs, but finds less or is less sure. */
    WARNING,
    /** The job cannot run. */
    PROBLEM
  }

  public static Diagnosis ok(String text) {
    return new Diagnosis(Level.OK, text);
  }

  public static Diagnosis warning(String text) {
    return new Diagnosis(Level.WARNING, text);
  }

  public static Diagnosis problem(String text) {
    return new Diagnosis(Level.PROBLEM, text);
  }
}
