package syzdiff.cluster.watch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.app.report.PatchworkCheck;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

/**
 * What is said in public about a series. It is stored before any of it is said, so that a restart
 * says the same.
 *
 * @param summary for the log; untrusted text
 * @param checks by Patchwork's id of each patch
 * @param mail whether the job's report is to be mailed
 */
record Feedback(String summary, Map<Long, PatchworkCheck> checks, boolean mail) {
  /** For a job that was cancelled, or whose place a newer version took. */
  static Feedback none(String summary) {
    return new Feedback(summary, Map.of(), false);
  }

  /** The same warning on each patch. */
  static Feedback warning(WatchedSeries series, String text, @Nullable String link) {
    Map<Long, PatchworkCheck> checks = new HashMap<>();
    PatchworkCheck check = PatchworkCheck.warning(text).linkedTo(link);
    series.patchIds().values().forEach(id -> checks.put(id, check));
    return new Feedback(text, checks, false);
  }

  /** For a job that came to a verdict. */
  static Feedback of(
      WatchedSeries series,
      WatchedSeries.Assignment review,
      RunResult result,
      @Nullable String link) {
    boolean regression = result.verdict() == Verdict.REGRESSION;
    Optional<String> doubt = regression ? doubt(series, review, result) : Optional.empty();
    if (doubt.isPresent()) {
      return warning(series, "attention: " + doubt.get() + " " + result.reason(), link);
    }
    Map<Long, PatchworkCheck> checks = new HashMap<>();
    series
        .patchIds()
        .forEach((messageId, id) -> {
          int place = placeOf(messageId, review.messageIds());
          PatchworkCheck check =
              place == 0
                  ? PatchworkCheck.warning("not tested: This patch was left out of the series.")
                  : PatchworkCheck.of(result, place);
          checks.put(id, check.linkedTo(link));
        });
    return new Feedback(result.verdict().label() + ": " + result.reason(), checks, regression);
  }

  /** Counted from 1; 0 if it has none. A mail's header may have a comment beside the id. */
  private static int placeOf(String messageId, List<String> headers) {
    for (int i = 0; i < headers.size(); i++) {
      if (headers.get(i).contains(messageId)) {
        return i + 1;
      }
    }
    return 0;
  }

  /** Why a regression may be the fault of the base, and not of the series. */
  private static Optional<String> doubt(
      WatchedSeries series, WatchedSeries.Assignment review, RunResult result) {
    if (series.prerequisites()) {
      return Optional.of("The series names prerequisite patches, which its base may have lacked.");
    }
    boolean onlyBuild =
        result.findings().stream()
            .filter(finding -> finding.status() == Status.PATCHED_ONLY)
            .allMatch(finding -> finding.kind() == FindingKind.BUILD_FAILURE);
    return onlyBuild && !review.statedBase()
        ? Optional.of("The base was a guess, and may lack code that the series needs.")
        : Optional.empty();
  }
}
