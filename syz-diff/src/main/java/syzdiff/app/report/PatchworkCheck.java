package syzdiff.app.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.RunResult;
import syzdiff.app.text.PlainText;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.Status;

/**
 * The body of a check in Patchwork's REST API.
 *
 * @param targetUrl where the check links to
 */
@Internal
public record PatchworkCheck(
    String state,
    String context,
    String description,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String targetUrl) {
  private static final int MAX_DESCRIPTION = 500;

  /** The description becomes one line, as the server will store it. */
  private static PatchworkCheck of(String state, String description) {
    String line = Ascii.truncate(PlainText.line(description), MAX_DESCRIPTION, "...");
    return new PatchworkCheck(state, "syz-diff", line.strip(), null);
  }

  /** A check that neither clears a patch nor accuses it. */
  public static PatchworkCheck warning(String description) {
    return of("warning", description);
  }

  public PatchworkCheck linkedTo(@Nullable String url) {
    return new PatchworkCheck(state, context, description, url);
  }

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
    return of(state, result.verdict().label() + ": " + result.reason() + blame);
  }

  /** The check for one patch, counted from 1. If only others are to blame, it is just warned. */
  public static PatchworkCheck of(RunResult result, int patch) {
    PatchworkCheck whole = of(result);
    long bugs = result.findings().stream().filter(f -> f.status() == Status.PATCHED_ONLY).count();
    boolean cleared =
        bugs > 0
            && result.blame().size() == bugs
            && result.blame().stream()
                .noneMatch(b -> b.patch() == patch || b.skipped().contains(patch));
    return cleared ? warning(whole.description) : whole;
  }
}
