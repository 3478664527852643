package syzdiff.app.result;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.repro.finding.Finding;

/**
 * result.json. Times are seconds since the first VM was started.
 *
 * @param reason one sentence that explains the verdict
 * @param finished false while the run goes on; the verdict is then provisional, and never clean
 * @param findings the most serious first
 * @param dismissed findings that the user's options or the author's trailers keep out of the
 *     verdict
 * @param blame for patched-only bugs and behaviour changes in a series, the patch that brought each
 *     in
 * @param notices things that weaken or qualify the verdict
 * @param reasons all that keeps the patch from being clean, the most useful first
 * @param evidence null in the result of a version that recorded none
 */
public record RunResult(
    int format,
    Verdict verdict,
    String reason,
    boolean finished,
    List<Finding> findings,
    List<Finding> dismissed,
    List<Blame> blame,
    CoverageSummary patchCoverage,
    Stats stats,
    List<String> missingDetectors,
    List<String> notices,
    Options options,
    Provenance provenance,
    List<Reason> reasons,
    @Nullable RunEvidence evidence) {

  public static final int FORMAT = 1;

  /** The notice of a run that a signal ended. */
  public static final String INTERRUPTED = "The run was interrupted.";

  public RunResult {
    reasons = Objects.requireNonNullElse(reasons, List.of());
  }

  /** A result with no record of evidence. */
  public RunResult(
      int format,
      Verdict verdict,
      String reason,
      boolean finished,
      List<Finding> findings,
      List<Finding> dismissed,
      List<Blame> blame,
      CoverageSummary patchCoverage,
      Stats stats,
      List<String> missingDetectors,
      List<String> notices,
      Options options,
      Provenance provenance) {
    this(
        format,
        verdict,
        reason,
        finished,
        findings,
        dismissed,
        blame,
        patchCoverage,
        stats,
        missingDetectors,
        notices,
        options,
        provenance,
        List.of(),
        null);
  }
}
