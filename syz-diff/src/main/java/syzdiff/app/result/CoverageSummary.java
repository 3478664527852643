package syzdiff.app.result;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.patchfocus.focus.PatchCoverage;

/**
 * Coverage of the patch. A line names its program by a key of {@link #programs}.
 *
 * @param reachable the changed lines that KCOV can see
 */
public record CoverageSummary(
    int reached,
    int reachable,
    List<PatchCoverage.FileCoverage> files,
    List<PatchCoverage.FunctionCoverage> functions,
    Map<String, String> programs) {

  public static final CoverageSummary NONE =
      new CoverageSummary(0, 0, List.of(), List.of(), Map.of());

  /** Why this is not enough to call the patch clean; empty if it is enough. */
  public Optional<String> shortfall(double minCoverage) {
    return new PatchCoverage(files, functions).shortfall(minCoverage);
  }
}
