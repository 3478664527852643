package syzdiff.app.campaign;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.app.result.Reason;
import syzdiff.app.result.Verdict;
import syzdiff.app.verdict.Judgement;
import syzdiff.repro.finding.Finding;

/** A verdict with its reason, in one sentence, for callers that have no typed evidence. */
public record Ruling(Verdict verdict, String reason) {
  /**
   * Weighs findings as {@link Judgement} does.
   *
   * @param findings those that are not dismissed, the most serious first
   * @param failure what ended the run early, if anything did
   * @param shortfall why the patch was not tested enough, if it was not
   * @param allClear what to say if it was
   */
  public static Ruling of(
      List<Finding> findings,
      Optional<String> failure,
      Optional<String> shortfall,
      String allClear) {
    List<Reason> others = new ArrayList<>();
    failure.ifPresent(why -> others.add(new Reason(Reason.Kind.FAILURE, why, "")));
    shortfall.ifPresent(why -> others.add(new Reason(Reason.Kind.UNFINISHED, why, "")));
    Judgement judgement = Judgement.from(findings, others, allClear);
    return new Ruling(judgement.verdict(), judgement.reason());
  }
}
