package syzdiff.kernel.context;

import java.time.Duration;
import java.util.List;
import syzdiff.executor.request.Result;

/** What came of running something on a reserved {@link Machine}. */
public sealed interface Trial {
  /**
   * The kernel ran everything, printed no report, and still answered afterwards.
   *
   * @param results of the last round, one for each program
   */
  record Survived(List<Result> results, int rounds, Duration elapsed) implements Trial {}

  /** The kernel printed a report, fell silent or lost its agent. */
  record Crashed(Crash crash, Duration elapsed) implements Trial {}

  /** The VM itself broke, so the trial says nothing about the kernel. */
  record Failed(String reason) implements Trial {}
}
