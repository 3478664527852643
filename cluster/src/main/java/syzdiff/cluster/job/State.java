package syzdiff.cluster.job;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import syzdiff.app.result.Verdict;

/** Where a job stands. */
public enum State {
  RUNNING,
  CLEAN,
  REGRESSION,
  ATTENTION,
  ERROR,
  CANCELLED,
  SUPERSEDED;

  public static State of(Verdict verdict) {
    return switch (verdict) {
      case CLEAN -> CLEAN;
      case REGRESSION -> REGRESSION;
      case ATTENTION -> ATTENTION;
      case ERROR -> ERROR;
    };
  }

  /** That of {@code syz-diff review}. No answer is an error. */
  public int exitCode() {
    return switch (this) {
      case CLEAN -> Verdict.CLEAN.exitCode();
      case REGRESSION -> Verdict.REGRESSION.exitCode();
      case ATTENTION -> Verdict.ATTENTION.exitCode();
      case RUNNING, ERROR, CANCELLED, SUPERSEDED -> Verdict.ERROR.exitCode();
    };
  }

  /** Whether submitting the series once more leaves it as it is. */
  public boolean isSettled() {
    return switch (this) {
      case CLEAN, REGRESSION, ATTENTION, SUPERSEDED -> true;
      case RUNNING, ERROR, CANCELLED -> false;
    };
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
