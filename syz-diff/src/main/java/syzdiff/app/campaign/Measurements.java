package syzdiff.app.campaign;

import java.util.List;
import java.util.Locale;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.Stats;
import syzdiff.kernel.context.VmStatus;

/** What the kernels have done so far. */
record Measurements(
    Stats stats, CoverageSummary coverage, RunEvidence evidence, List<RunDetails.VmRow> vms) {
  static final Measurements NONE =
      new Measurements(Stats.NONE, CoverageSummary.NONE, RunEvidence.NONE, List.of());

  /** The same counts, for when the VMs are gone. */
  Measurements withVmsStopped() {
    String stopped = VmStatus.State.STOPPED.name().toLowerCase(Locale.ROOT);
    return new Measurements(
        stats,
        coverage,
        evidence,
        vms.stream()
            .map(vm ->
                new RunDetails.VmRow(vm.kernel(), vm.name(), stopped, vm.programs(), vm.restarts()))
            .toList());
  }
}
