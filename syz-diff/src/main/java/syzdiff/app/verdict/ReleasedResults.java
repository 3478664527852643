package syzdiff.app.verdict;

import java.util.List;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.prog.api.Internal;

/** Gives evidence to the results of versions that recorded none. */
@Internal
public final class ReleasedResults {
  private ReleasedResults() {}

  /**
   * The result's own evidence, or else what its other fields tell. Those versions did not count the
   * programs that ran the changed code, so their fuzzing clears nothing.
   */
  public static RunEvidence evidenceOf(RunResult result) {
    if (result.evidence() != null) {
      return result.evidence();
    }
    return RunEvidence.of(
        stopOf(result), result.verdict() == Verdict.ERROR ? result.reason() : null, List.of());
  }

  private static Stop stopOf(RunResult result) {
    if (!result.finished()) {
      return Stop.RUNNING;
    } else if (result.verdict() == Verdict.ERROR) {
      return Stop.FAILED;
    } else if (result.notices().contains(RunResult.INTERRUPTED)) {
      return Stop.INTERRUPTED;
    }
    return result.verdict() == Verdict.CLEAN && result.stats().programs() == 0
        ? Stop.NOTHING_TO_FUZZ
        : Stop.TIME_UP;
  }
}
