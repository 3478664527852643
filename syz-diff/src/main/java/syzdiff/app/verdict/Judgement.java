package syzdiff.app.verdict;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.Reason;
import syzdiff.app.result.Verdict;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.Finding;

/**
 * A verdict, and why.
 *
 * @param reason one sentence: the first of the reasons, or the all-clear
 * @param reasons all that keeps the patch from being clean, the most useful first
 * @param findings as they were given, but with each accusation that the set-up cannot bear lowered
 *     to a suspicion
 */
@Internal
public record Judgement(
    Verdict verdict, String reason, List<Reason> reasons, List<Finding> findings) {

  /**
   * Decides. A proven regression stands whatever else went wrong, and {@code clean} needs that
   * nothing at all is open.
   *
   * @param findings those that are not dismissed, the most serious first
   */
  public static Judgement of(
      RunEvidence evidence, List<Finding> findings, CoverageSummary coverage, Options options) {
    List<Finding> weighed = FindingReasons.weighed(findings, evidence.setupFaults());
    List<Reason> reasons = new ArrayList<>(DoubtReasons.of(evidence));
    reasons.addAll(RetestReasons.of(evidence.retests(), weighed));
    reasons.addAll(EffortReasons.of(evidence, coverage, options));
    return from(weighed, reasons, EffortReasons.allClear(evidence, coverage));
  }

  /** The finding as {@link #of} would count it. */
  public static Finding weighed(Finding finding, List<SetupFault> faults) {
    return FindingReasons.weighed(List.of(finding), faults).getFirst();
  }

  /** The last step of {@link #of}, for a caller that has the other reasons already. */
  public static Judgement from(List<Finding> findings, List<Reason> others, String allClear) {
    List<Reason> reasons =
        Stream.concat(FindingReasons.of(findings).stream(), others.stream())
            .map(Wording::finish)
            .sorted(Comparator.comparing(Reason::kind))
            .toList();
    if (reasons.isEmpty()) {
      return new Judgement(Verdict.CLEAN, Wording.sentence(allClear), reasons, findings);
    }
    Verdict verdict =
        switch (reasons.getFirst().kind()) {
          case PATCHED_ONLY -> Verdict.REGRESSION;
          case FAILURE -> Verdict.ERROR;
          default -> Verdict.ATTENTION;
        };
    return new Judgement(verdict, reasons.getFirst().text(), reasons, findings);
  }
}
