package syzdiff.app.campaign;

import java.util.List;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.Stats;

/** What the kernels have done so far. */
record Measurements(
    Stats stats, CoverageSummary coverage, RunEvidence evidence, List<RunDetails.VmRow> vms) {
  static final Measurements NONE =
      new Measurements(Stats.NONE, CoverageSummary.NONE, RunEvidence.NONE, List.of());
}
