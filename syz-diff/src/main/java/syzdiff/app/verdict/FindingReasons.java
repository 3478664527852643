package syzdiff.app.verdict;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.List;
import java.util.Optional;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.result.Reason;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.text.ProgramText;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Status;

/** What the findings say against the patch. */
final class FindingReasons {
  private static final String FAKE_DEVICE =
      " It needs a fake device, which may answer as no real hardware would.";

  private FindingReasons() {}

  /** Base's survival proves nothing if it could not have shown the bug. */
  static List<Finding> weighed(List<Finding> given, List<SetupFault> faults) {
    List<Finding> findings = given.stream().map(FindingReasons::withDeviceNote).toList();
    List<String> unequal =
        faults.stream()
            .filter(fault -> fault.kind() == SetupFault.Kind.UNEQUAL_DETECTION)
            .map(SetupFault::detail)
            .toList();
    if (unequal.isEmpty()) {
      return findings;
    }
    String why =
        "Base survived the reproducer, but may be unable to show this bug: %s."
            .formatted(String.join("; ", unequal));
    return findings.stream()
        .map(finding ->
            finding.status() == Status.PATCHED_ONLY && finding.kind() != FindingKind.BUILD_FAILURE
                ? finding.toBuilder()
                    .status(Status.SUSPECTED, why, finding.decidedSeconds())
                    .build()
                : finding)
        .toList();
  }

  private static boolean needsFakeDevice(Finding finding) {
    Reproducer reproducer = finding.reproducer();
    return reproducer != null
        && ProgramText.callNames(reproducer.program()).stream()
            .anyMatch(DeviceCalls::addsFakeDevice);
  }

  /** Every report shows a finding's reason. A finding may be weighed more than once. */
  private static Finding withDeviceNote(Finding finding) {
    return needsFakeDevice(finding)
        ? finding.toBuilder()
            .status(
                finding.status(),
                finding.reason().replace(FAKE_DEVICE, "") + FAKE_DEVICE,
                finding.decidedSeconds())
            .build()
        : finding;
  }

  static List<Reason> of(List<Finding> findings) {
    ListMultimap<Reason.Kind, String> titles = LinkedListMultimap.create();
    findings.forEach(
        finding -> kindOf(finding).ifPresent(kind -> titles.put(kind, finding.title())));
    return titles.keySet().stream()
        .map(kind -> reason(kind, Wording.quoted(titles.get(kind)), noun(kind, findings)))
        .toList();
  }

  private static Optional<Reason.Kind> kindOf(Finding finding) {
    return switch (finding.status()) {
      case PATCHED_ONLY -> Optional.of(Reason.Kind.PATCHED_ONLY);
      case SUSPECTED -> Optional.of(Reason.Kind.UNEXPLAINED_CRASH);
      case BEHAVIOUR_CHANGE ->
          Optional.of(
              finding.kind() == FindingKind.NEWLY_ACCEPTED
                  ? Reason.Kind.NEWLY_ACCEPTED
                  : Reason.Kind.BEHAVIOUR_CHANGE);
      case IN_PROGRESS ->
          finding.patched().crashes() > 0 || finding.base().crashes() == 0
              ? Optional.of(Reason.Kind.UNEXPLAINED_CRASH)
              : Optional.empty();
      case AFFECTS_BOTH, BASE_ONLY -> Optional.empty();
    };
  }

  private static String noun(Reason.Kind kind, List<Finding> findings) {
    List<FindingKind> kinds =
        findings.stream()
            .filter(finding -> kindOf(finding).equals(Optional.of(kind)))
            .map(Finding::kind)
            .distinct()
            .toList();
    return switch (kinds.size() == 1 ? kinds.getFirst() : FindingKind.CRASH) {
      case LEAK -> "a possible leak";
      case TEST_FAILURE -> "a failing test";
      default -> "a crash";
    };
  }

  private static Reason reason(Reason.Kind kind, String titles, String noun) {
    return switch (kind) {
      case PATCHED_ONLY -> new Reason(kind, "only the patched kernel has " + titles, "");
      case BEHAVIOUR_CHANGE ->
          new Reason(
              kind,
              "the kernels behave differently: " + titles,
              "If the patch means to do that, name the function in a Behaviour-change: trailer, or put the title in a file for -dismiss.");
      case NEWLY_ACCEPTED ->
          new Reason(
              kind,
              "the patched kernel accepts what base refuses: " + titles,
              "If the patch means to do that, name the function in a Behaviour-change: trailer, or pass -allow-accepted.");
      default ->
          new Reason(
              kind,
              noun + " on the patched kernel is not explained: " + titles,
              "Read its report, or run the same command again to carry on with it.");
    };
  }
}
