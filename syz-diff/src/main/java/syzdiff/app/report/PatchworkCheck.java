package syzdiff.app.report;

import com.google.common.base.Ascii;
import syzdiff.app.result.RunResult;
import syzdiff.app.text.PlainText;
import syzdiff.repro.finding.Status;

/** The body of a check in Patchwork's REST API. */
record PatchworkCheck(String state, String context, String description) {
  private static final int MAX_DESCRIPTION = 500;

  /** The check for the series as a whole. */
  static PatchworkCheck of(RunResult result) {
    String state =
        switch (result.verdict()) {
          case CLEAN -> "success";
          case REGRESSION -> "fail";
          case ATTENTION, ERROR -> "warning";
        };
    String blame =
        result.findings().stream()
            .flatMap(finding -> Phrases.blame(result, finding).stream())
            .findFirst()
            .map(text -> " " + text)
            .orElse("");
    String description = PlainText.line(result.verdict().label() + ": " + result.reason() + blame);
    return new PatchworkCheck(
        state, "syz-diff", Ascii.truncate(description, MAX_DESCRIPTION, "..."));
  }

  /** The check for one patch, counted from 1. If only others are to blame, it is just warned. */
  static PatchworkCheck of(RunResult result, int patch) {
    PatchworkCheck whole = of(result);
    long bugs = result.findings().stream().filter(f -> f.status() == Status.PATCHED_ONLY).count();
    boolean cleared =
        bugs > 0
            && result.blame().size() == bugs
            && result.blame().stream()
                .noneMatch(b -> b.patch() == patch || b.skipped().contains(patch));
    return cleared ? new PatchworkCheck("warning", whole.context, whole.description) : whole;
  }
}
