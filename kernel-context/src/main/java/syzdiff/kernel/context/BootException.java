package syzdiff.kernel.context;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.crash.Report;

/** A kernel did not boot, in several tries. */
public final class BootException extends Exception {
  private static final long serialVersionUID = 1;

  private final String log;
  private final transient @Nullable Report report;

  BootException(String message, String log, @Nullable Report report) {
    super(message);
    this.log = log;
    this.report = report;
  }

  /** The console of the last try. */
  public String log() {
    return log;
  }

  /** The crash on that console, if there is one. */
  public Optional<Report> report() {
    return Optional.ofNullable(report);
  }
}
