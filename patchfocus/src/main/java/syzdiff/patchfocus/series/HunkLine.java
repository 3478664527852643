package syzdiff.patchfocus.series;

/** One line of a hunk, without its leading sign and its line end. */
public record HunkLine(Kind kind, String text) {
  /** Which sides of the diff have the line. */
  public enum Kind {
    CONTEXT,
    ADDED,
    REMOVED
  }
}
