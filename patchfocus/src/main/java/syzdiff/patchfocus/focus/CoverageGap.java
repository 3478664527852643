package syzdiff.patchfocus.focus;

import syzdiff.prog.api.Internal;

/**
 * One reason why the coverage of a patch is not enough to call it clean.
 *
 * @param detail the reason as a sentence for people, without a full stop
 */
@Internal
public record CoverageGap(Kind kind, String detail) {
  /** What is missing. */
  @Internal
  public enum Kind {
    NOT_BUILT,
    NOT_INSTRUMENTED,
    NOT_ENTERED,
    TOO_FEW_LINES
  }
}
