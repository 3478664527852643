package syzdiff.repro.behaviour;

import syzdiff.prog.api.Internal;

/**
 * A group of mismatches that is neither confirmed nor shown to be flaky.
 *
 * @param inChangedCode its program ran changed code
 */
@Internal
public record OpenMismatch(String title, boolean inChangedCode, Cause cause) {
  /** Why it is open. */
  @Internal
  public enum Cause {
    /** Its turn has not come, or the time ran out during its check. */
    NOT_CHECKED,
    /** A VM broke, or the check itself failed. */
    CHECK_FAILED
  }
}
