package syzdiff.kernel.context;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.api.Internal;

/** A kernel did not boot, in several tries. */
public final class BootException extends Exception {
  private static final long serialVersionUID = 1;

  private final String log;
  private final transient @Nullable Report report;
  private final boolean stalled;

  BootException(String message, String log, @Nullable Report report, boolean stalled) {
    super(message);
    this.log = log;
    this.report = report;
    this.stalled = stalled;
  }

  /** The console of the last try. */
  public String log() {
    return log;
  }

  /** The crash on that console, if there is one. */
  public Optional<Report> report() {
    return Optional.ofNullable(report);
  }

  /**
   * Whether the last try failed by silence or slowness, with no report. The host can cause that.
   */
  @Internal
  public boolean stalled() {
    return stalled;
  }
}
