package syzdiff.app.campaign;

import java.util.List;
import java.util.Optional;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.Stats;

/**
 * What the kernels have done so far.
 *
 * @param shortfall why that is not enough to call the patch clean, if it is not
 * @param allClear what to say if it is
 */
record Measurements(
    Stats stats,
    CoverageSummary coverage,
    Optional<String> shortfall,
    String allClear,
    List<RunDetails.VmRow> vms) {

  static final Measurements NONE =
      new Measurements(
          Stats.NONE, CoverageSummary.NONE, Optional.of("no program has run"), "-", List.of());
}
