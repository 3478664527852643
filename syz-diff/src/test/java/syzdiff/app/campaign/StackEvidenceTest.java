package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import syzdiff.app.result.SampleRuns;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

class StackEvidenceTest {
  private static PatchCoverage.LineCoverage unreached(int line) {
    return new PatchCoverage.LineCoverage(
        line, "x;", PatchCoverage.State.NOT_REACHED, null, null, null);
  }

  @Test
  void onlyTheLineOnTheStackCountsAsReached() {
    PatchCoverage traced =
        new PatchCoverage(
            List.of(
                new PatchCoverage.FileCoverage("fs/a b.c", List.of(unreached(12), unreached(13)))),
            List.of(new PatchCoverage.FunctionCoverage("changed", true, false)));
    Finding crash = SampleRuns.finding("BUG in changed", Status.PATCHED_ONLY);
    Map<String, String> programs = new HashMap<>();

    PatchCoverage coverage = new StackEvidence(List.of(crash)).addTo(traced, programs);

    assertThat(coverage.files().getFirst().lines())
        .extracting(PatchCoverage.LineCoverage::state)
        .containsExactly(PatchCoverage.State.REACHED, PatchCoverage.State.NOT_REACHED);
    assertThat(coverage.functions().getFirst().entered()).isTrue();
    assertThat(programs).containsValue(crash.reproducer().program());
  }
}
