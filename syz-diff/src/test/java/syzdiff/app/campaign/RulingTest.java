package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.result.Verdict;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

class RulingTest {
  private static Verdict verdict(Status status, String failure, String shortfall) {
    List<Finding> findings =
        status == null ? List.of() : List.of(SampleRuns.finding("BUG in f", status));
    return Ruling.of(findings, Optional.ofNullable(failure), Optional.ofNullable(shortfall), "fine")
        .verdict();
  }

  @Test
  void onlyAPatchedOnlyBugIsARegression() {
    assertThat(
            Arrays.stream(Status.values())
                .filter(s -> verdict(s, null, null) == Verdict.REGRESSION))
        .containsExactly(Status.PATCHED_ONLY);
  }

  @Test
  void onlyBugsThatBaseHasLeaveAPatchClean() {
    assertThat(Arrays.stream(Status.values()).filter(s -> verdict(s, null, null) == Verdict.CLEAN))
        .containsExactlyInAnyOrder(Status.AFFECTS_BOTH, Status.BASE_ONLY);
  }

  @Test
  void aProvenRegressionOutlivesAFailureAndNothingElseDoes() {
    assertThat(verdict(Status.PATCHED_ONLY, "QEMU is gone", null)).isEqualTo(Verdict.REGRESSION);
    assertThat(verdict(Status.SUSPECTED, "QEMU is gone", null)).isEqualTo(Verdict.ERROR);
  }

  @Test
  void neverReachingThePatchIsNoPass() {
    assertThat(verdict(null, null, "no line ran")).isEqualTo(Verdict.ATTENTION);
  }

  @Test
  void dismissalsMatchWholeTitlesWithWildcards() {
    Dismissals dismissals = Dismissals.parse("# known\n\n  WARNING in a.b  \nKASAN: * in f\n");
    assertThat(
            Stream.of(
                    "WARNING in a.b",
                    "WARNING in aXb",
                    "WARNING in a.b2",
                    "KASAN: bad Read in f",
                    "# known")
                .filter(title -> dismissals.dismisses(SampleRuns.finding(title, Status.SUSPECTED))))
        .containsExactly("WARNING in a.b", "KASAN: bad Read in f");
  }
}
