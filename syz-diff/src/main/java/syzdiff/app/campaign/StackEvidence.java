package syzdiff.app.campaign;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FunctionCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.State;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.StackFrame;

/** A crash can lose its program's coverage, but whatever is on its stack did run. */
final class StackEvidence {
  private static final String NOTE = "on the stack of a crash";

  private record Place(String file, int line) {}

  private final Map<Place, Finding> lines = new HashMap<>();
  private final Set<String> functions = new HashSet<>();

  StackEvidence(List<Finding> findings) {
    for (Finding finding : findings) {
      for (StackFrame frame : finding.frames()) {
        // Only frames of the patched kernel are ever marked.
        if (frame.touched() && frame.file() != null) {
          lines.putIfAbsent(new Place(frame.file(), frame.line()), finding);
          functions.add(frame.function());
        }
      }
    }
  }

  /**
   * The coverage with those lines reached. The texts of their reproducers join {@code programs}.
   */
  PatchCoverage addTo(PatchCoverage coverage, Map<String, String> programs) {
    if (functions.isEmpty()) {
      return coverage;
    }
    return new PatchCoverage(
        coverage.files().stream()
            .map(file ->
                new FileCoverage(
                    file.path(),
                    file.lines().stream().map(line -> reach(file.path(), line, programs)).toList()))
            .toList(),
        coverage.functions().stream()
            .map(each ->
                new FunctionCoverage(
                    each.name(),
                    each.instrumented(),
                    each.entered() || functions.contains(each.name())))
            .toList());
  }

  private LineCoverage reach(String path, LineCoverage line, Map<String, String> programs) {
    Finding finding = lines.get(new Place(path, line.line()));
    if (finding == null || line.state() != State.NOT_REACHED) {
      return line;
    }
    Reproducer reproducer = finding.reproducer();
    if (reproducer != null) {
      programs.put(finding.id(), reproducer.program());
    }
    return new LineCoverage(
        line.line(),
        line.text(),
        State.REACHED,
        reproducer == null ? null : finding.id(),
        null,
        NOTE);
  }
}
