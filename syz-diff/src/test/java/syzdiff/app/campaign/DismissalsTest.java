package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.app.result.Blame;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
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

  private static final String OLD_TITLE =
      "behaviour change in write: EMSGSIZE where base gives EINVAL";

  private static Finding change(FindingKind kind, Status status, String function) {
    return Finding.builder(kind, OLD_TITLE + ", through " + function, 0)
        .status(status, "Why.", 1.0)
        .build();
  }

  private static Finding change(String function) {
    return change(FindingKind.BEHAVIOUR_CHANGE, Status.BEHAVIOUR_CHANGE, function);
  }

  private static Patch patchSaying(String trailers) {
    String mail =
        "From: a <a@example.invalid>\nSubject: [PATCH] x\n\nText.\n\n"
            + trailers
            + "\n---\nBehaviour-change: *\n\ndiff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-a\n+b\n";
    return PatchReader.parse("mail", mail.getBytes(StandardCharsets.UTF_8)).patches().getFirst();
  }

  @Test
  void aTitleWithAFunctionHidesOnlyThatOneAndAnOldTitleHidesAll() {
    Dismissals exact = Dismissals.parse(change("eventfd_write").title());
    assertThat(exact.dismisses(change("eventfd_write"))).isTrue();
    assertThat(exact.dismisses(change("pipe_write"))).isFalse();
    assertThat(Dismissals.parse(OLD_TITLE).dismisses(change("pipe_write"))).isTrue();
  }

  @Test
  void allowingWhatIsAcceptedHidesNothingElse() {
    Finding accepted = change(FindingKind.NEWLY_ACCEPTED, Status.BEHAVIOUR_CHANGE, "f");
    assertThat(Dismissals.NONE.dismisses(accepted)).isFalse();
    assertThat(Dismissals.NONE.andNewlyAccepted().dismisses(accepted)).isTrue();
    assertThat(Dismissals.NONE.andNewlyAccepted().dismisses(change("f"))).isFalse();
  }

  @Test
  void aTrailerNamesAFunctionACallOrATitleButNeverSilencesABug() {
    for (String trailer : List.of("f() is stricter", "write: EMSGSIZE", OLD_TITLE, "*")) {
      var one =
          new Acknowledgements(List.of(patchSaying("Behavior-change: " + trailer)), List.of());
      assertThat(one.of(change("f")))
          .as(trailer)
          .get()
          .asString()
          .startsWith("Patch 1/1 acknowledges");
      assertThat(one.of(change(FindingKind.CRASH, Status.PATCHED_ONLY, "f"))).isEmpty();
      assertThat(one.of(change(FindingKind.CRASH, Status.SUSPECTED, "f"))).isEmpty();
    }
    var other = new Acknowledgements(List.of(patchSaying("Behaviour-change: g")), List.of());
    assertThat(other.of(change("f"))).isEmpty();
    assertThat(other.of(change(FindingKind.INFORMATION_LEAK, Status.BEHAVIOUR_CHANGE, "g")))
        .isEmpty();
  }

  @Test
  void aTrailerCountsOnlyInThePatchThatIsSurelyToBlame() {
    Finding change = change("f");
    List<Patch> patches = List.of(patchSaying(""), patchSaying("Behaviour-change: f"));
    assertThat(
            List.of(
                List.<Blame>of(),
                List.of(new Blame(change.id(), 1, 2, "", List.of())),
                List.of(new Blame(change.id(), 2, 2, "", List.of(1))),
                List.of(new Blame(change.id(), 2, 2, "", List.of()))))
        .map(blame -> new Acknowledgements(patches, blame).of(change).isPresent())
        .containsExactly(false, false, false, true);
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
