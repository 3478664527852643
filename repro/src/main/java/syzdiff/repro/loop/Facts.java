package syzdiff.repro.loop;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import syzdiff.kernel.crash.BugMatcher;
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
 * @param reachUnknown that has not been found out, or not for one of its crashes
 * @param unexplained for a nameless title, its crashes that base has not shown with their programs
 */
record Facts(
    List<Report> patched,
    List<Report> base,
    boolean patchOnStack,
    boolean patchReached,
    boolean reachUnknown,
    int unexplained,
    Outcome outcome) {
  static final Facts NONE = new Facts(List.of(), List.of(), false, false, true, 0, Outcome.OPEN);

  /** Silence, a lost connection, a failed agent or a lost stack: unrelated bugs share the title. */
  static boolean isNameless(Report report) {
    return report.kind().isSynthetic() || !BugMatcher.same(report, report, Map.of());
  }

  boolean isNameless() {
    return !patched.isEmpty() && isNameless(patched.getFirst());
  }

  Facts withPatched(Report report, PatchFacts patch) {
    boolean onStack = patchOnStack || patch.isOnStackOf(report);
    return new Facts(
        adding(patched, report), base, onStack, patchReached, reachUnknown, unexplained, outcome);
  }

  Facts withBase(Report report) {
    return new Facts(
        patched,
        adding(base, report),
        patchOnStack,
        patchReached,
        reachUnknown,
        unexplained,
        outcome);
  }

  /** Notes whether one program that shows it runs changed code. */
  Facts withReach(boolean reached) {
    return new Facts(
        patched, base, patchOnStack, patchReached || reached, false, unexplained, outcome);
  }

  Facts withReachUnknown() {
    return new Facts(patched, base, patchOnStack, patchReached, true, unexplained, outcome);
  }

  Facts withUnexplained(int count) {
    return new Facts(patched, base, patchOnStack, patchReached, reachUnknown, count, outcome);
  }

  Facts withOutcome(Outcome value) {
    return new Facts(patched, base, patchOnStack, patchReached, reachUnknown, unexplained, value);
  }

  /** Whether base has given a report like one of the patched kernel's that names a bug. */
  boolean seenOnBase() {
    return !base.isEmpty() && !patched.stream().allMatch(report -> isNameless(report));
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
