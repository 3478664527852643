package syzdiff.cluster.job;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.verdict.ReleasedResults;

/** Where a job stands. */
public enum State {
  RUNNING,
  CLEAN,
  REGRESSION,
  ATTENTION,
  ERROR,
  CANCELLED,
  SUPERSEDED,
  /** The series does not apply to the workers' source, which may yet move on. */
  DOES_NOT_APPLY;

  public static State of(Verdict verdict) {
    return switch (verdict) {
      case CLEAN -> CLEAN;
      case REGRESSION -> REGRESSION;
      case ATTENTION -> ATTENTION;
      case ERROR -> ERROR;
    };
  }

  /** Whether a review failed only because the series does not apply. */
  public static boolean doesNotApply(RunResult result) {
    return result.verdict() == Verdict.ERROR
        && ReleasedResults.evidenceOf(result).setupFaults().stream()
            .anyMatch(fault -> fault.kind() == SetupFault.Kind.DOES_NOT_APPLY);
  }

  /** That of {@code syz-diff review}. No answer is an error. */
  public int exitCode() {
    return switch (this) {
      case CLEAN -> Verdict.CLEAN.exitCode();
      case REGRESSION -> Verdict.REGRESSION.exitCode();
      case ATTENTION -> Verdict.ATTENTION.exitCode();
      case RUNNING, ERROR, CANCELLED, SUPERSEDED, DOES_NOT_APPLY -> Verdict.ERROR.exitCode();
    };
  }

  /** Whether submitting the series once more leaves it as it is. */
  public boolean isSettled() {
    return switch (this) {
      case CLEAN, REGRESSION, ATTENTION, SUPERSEDED -> true;
      case RUNNING, ERROR, CANCELLED, DOES_NOT_APPLY -> false;
    };
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
