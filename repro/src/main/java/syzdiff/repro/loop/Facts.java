package syzdiff.repro.loop;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.PatchFacts;

/**
 * What a status follows from. It is stored beside the finding, so that a later run can carry on.
 *
 * @param patched reports that the patched kernel gave of this bug, one for each title
 * @param base the same for base
 * @param patchOnStack changed code is on a stack of one of the patched kernel's reports
 * @param patchReached a program that shows it runs changed code before the crash
 */
record Facts(
    List<Report> patched,
    List<Report> base,
    boolean patchOnStack,
    boolean patchReached,
    Outcome outcome) {
  static final Facts NONE = new Facts(List.of(), List.of(), false, false, Outcome.OPEN);

  Facts withPatched(Report report, PatchFacts patch) {
    boolean onStack = patchOnStack || patch.isOnStackOf(report);
    return new Facts(adding(patched, report), base, onStack, patchReached, outcome);
  }

  Facts withBase(Report report) {
    return new Facts(patched, adding(base, report), patchOnStack, patchReached, outcome);
  }

  Facts withPatchReached() {
    return new Facts(patched, base, patchOnStack, true, outcome);
  }

  Facts withOutcome(Outcome value) {
    return new Facts(patched, base, patchOnStack, patchReached, value);
  }

  boolean seenOnBase() {
    return !base.isEmpty();
  }

  boolean throughChangedCode() {
    return patchOnStack || patchReached;
  }

  List<String> titles(Side side) {
    return (side == Side.PATCHED ? patched : base).stream().map(Report::title).toList();
  }

  private static List<Report> adding(List<Report> reports, Report report) {
    return reports.stream().anyMatch(known -> known.title().equals(report.title()))
        ? reports
        : Stream.concat(reports.stream(), Stream.of(report)).toList();
  }
}
