package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

class DismissalsTest {
  private static Finding merged(Status status) {
    return Finding.builder(FindingKind.CRASH, "WARNING in a", 1)
        .status(status, "Why.", 2.0)
        .addTitles(List.of("WARNING in b"))
        .build();
  }

  @Test
  void oneTitleDoesNotDismissThoseMergedWithIt() {
    Finding finding = merged(Status.PATCHED_ONLY);
    Dismissals shown = Dismissals.parse("WARNING in a");

    assertThat(shown.dismisses(finding)).isFalse();
    assertThat(shown.notice(finding).orElseThrow()).contains("still counts for \"WARNING in b\"");
    assertThat(Dismissals.parse("WARNING in b").dismisses(finding)).isFalse();
    assertThat(Dismissals.NONE.notice(finding)).isEmpty();
  }

  @Test
  void allItsTitlesDismissAFinding() {
    Dismissals both = Dismissals.parse("WARNING in b\nWARNING in a");

    assertThat(both.dismisses(merged(Status.PATCHED_ONLY))).isTrue();
    assertThat(both.notice(merged(Status.PATCHED_ONLY))).isEmpty();
  }

  @Test
  void anyOfItsTitlesDismissesABugThatBaseHas() {
    assertThat(Dismissals.parse("WARNING in b").dismisses(merged(Status.AFFECTS_BOTH))).isTrue();
  }
}
