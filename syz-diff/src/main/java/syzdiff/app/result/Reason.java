package syzdiff.app.result;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import syzdiff.prog.api.Internal;

/**
 * One reason why a patch is not clean.
 *
 * @param text a sentence that says what is open
 * @param advice a sentence that says what to do about it; may be empty
 */
@Internal
public record Reason(Kind kind, String text, String advice) {
  /** In the order of their use to a reader: what is known to be wrong, then what is not known. */
  @Internal
  @EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
  public enum Kind {
    PATCHED_ONLY,
    FAILURE,
    UNEXPLAINED_CRASH,
    BEHAVIOUR_CHANGE,
    NEWLY_ACCEPTED,
    EARLIER_FINDING,
    PATCHED_ONLY_INCIDENT,
    INCOMPLETE_SERIES,
    BINARIES_DISAGREE,
    NOT_BUILT,
    CUT_SHORT,
    MISSING_DETECTOR,
    NO_COVERAGE,
    DRIVER_NOT_PROBED,
    NOT_ENTERED,
    TOO_FEW_LINES,
    REMOVED_CHECK_NOT_TAKEN,
    UNCONFIRMED_MISMATCH,
    TOO_FEW_PROGRAMS,
    NOT_INSTRUMENTED,
    UNFINISHED
  }
}
