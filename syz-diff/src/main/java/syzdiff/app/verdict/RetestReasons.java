package syzdiff.app.verdict;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.app.evidence.Retest;
import syzdiff.app.result.Reason;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** The findings of an earlier version that are not shown to be fixed. */
final class RetestReasons {
  private RetestReasons() {}

  /** One that this run has found again counts by its new status, which may be affects-both. */
  static List<Reason> of(List<Retest> retests, List<Finding> findings) {
    Set<String> foundAgain =
        findings.stream()
            .filter(finding -> finding.status() != Status.BASE_ONLY)
            .map(Finding::title)
            .collect(Collectors.toSet());
    return retests.stream()
        .filter(retest -> !foundAgain.contains(retest.title()))
        .flatMap(retest -> reason(retest).stream())
        .toList();
  }

  private static Optional<Reason> reason(Retest retest) {
    return switch (retest.outcome()) {
      case FIXED -> Optional.empty();
      case STILL_THERE ->
          Optional.of(
              new Reason(
                  Reason.Kind.EARLIER_FINDING,
                  "the earlier finding \"%s\" is still there".formatted(retest.title()),
                  ""));
      case NOT_DECIDED ->
          Optional.of(
              new Reason(
                  Reason.Kind.EARLIER_FINDING,
                  "the earlier finding \"%s\" may still be there: %s"
                      .formatted(retest.title(), retest.detail()),
                  "If you know that it is fixed, leave out -since."));
    };
  }
}
