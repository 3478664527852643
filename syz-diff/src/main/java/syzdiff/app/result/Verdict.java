package syzdiff.app.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The answer to "did this patch break something?". Exit codes follow diff(1). */
public enum Verdict {
  CLEAN(0),
  REGRESSION(1),
  ERROR(2),
  ATTENTION(3);

  private final int exitCode;

  Verdict(int exitCode) {
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
