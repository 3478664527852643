package syzdiff.app.campaign;

import java.util.List;
import java.util.Optional;
import syzdiff.app.result.Verdict;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** A verdict with its reason, in one sentence. */
public record Ruling(Verdict verdict, String reason) {
  /**
   * Weighs a run. A proven regression stands whatever else went wrong; {@code clean} needs that
   * nothing at all is open.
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
    List<Finding> proven =
        findings.stream().filter(f -> f.status() == Status.PATCHED_ONLY).toList();
    if (!proven.isEmpty()) {
      return new Ruling(Verdict.REGRESSION, "Only the patched kernel has " + name(proven) + ".");
    }
    if (failure.isPresent()) {
      return new Ruling(Verdict.ERROR, failure.get());
    }
    List<Finding> open = findings.stream().filter(Ruling::isOpen).toList();
    if (!open.isEmpty()) {
      String what =
          open.getFirst().status() == Status.BEHAVIOUR_CHANGE
              ? "The kernels behave differently: "
              : "A crash on the patched kernel is not explained: ";
      return new Ruling(Verdict.ATTENTION, what + name(open) + ".");
    }
    return shortfall
        .map(why -> new Ruling(Verdict.ATTENTION, sentence(why)))
        .orElseGet(() -> new Ruling(Verdict.CLEAN, sentence(allClear)));
  }

  private static boolean isOpen(Finding finding) {
    return switch (finding.status()) {
      case SUSPECTED, BEHAVIOUR_CHANGE -> true;
      case IN_PROGRESS -> finding.patched().crashes() > 0 || finding.base().crashes() == 0;
      case PATCHED_ONLY, AFFECTS_BOTH, BASE_ONLY -> false;
    };
  }

  private static String name(List<Finding> findings) {
    String first = '"' + findings.getFirst().title() + '"';
    return findings.size() == 1 ? first : first + " and " + (findings.size() - 1) + " more";
  }

  private static String sentence(String text) {
    return Character.toUpperCase(text.charAt(0))
        + text.substring(1)
        + (text.endsWith(".") ? "" : ".");
  }
}
