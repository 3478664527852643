package syzdiff.app.verdict;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.result.Reason;
import syzdiff.kernel.context.Incident;
import syzdiff.repro.behaviour.OpenMismatch;

/** What went wrong around the fuzzing, and is not explained. */
final class DoubtReasons {
  /** QEMU or the host can fail once or twice by chance. */
  private static final int MACHINE_FAULTS_BY_CHANCE = 2;

  private DoubtReasons() {}

  static List<Reason> of(RunEvidence evidence) {
    List<Reason> reasons = new ArrayList<>();
    if (evidence.failure() != null) {
      reasons.add(new Reason(Reason.Kind.FAILURE, evidence.failure(), ""));
    }
    for (SetupFault.Kind kind : SetupFault.Kind.values()) {
      List<String> details =
          evidence.setupFaults().stream()
              .filter(f -> f.kind() == kind)
              .map(SetupFault::detail)
              .toList();
      if (!details.isEmpty()) {
        reasons.addAll(ofSetup(kind, details));
      }
    }
    for (Incident.Kind kind : Incident.Kind.values()) {
      ofIncidents(
              kind, only(kind, evidence.patchedIncidents()), only(kind, evidence.baseIncidents()))
          .ifPresent(reasons::add);
    }
    List<String> open =
        evidence.mismatches().stream()
            .filter(OpenMismatch::inChangedCode)
            .map(OpenMismatch::title)
            .distinct()
            .toList();
    if (!open.isEmpty()) {
      reasons.add(
          new Reason(
              Reason.Kind.UNCONFIRMED_MISMATCH,
              "a program that runs changed code got different answers, and that is neither confirmed nor ruled out: "
                  + Wording.quoted(open),
              "Give the run more -time."));
    }
    return reasons;
  }

  private static List<Reason> ofSetup(SetupFault.Kind kind, List<String> details) {
    return switch (kind) {
      // The run's failure names the hunk.
      case DOES_NOT_APPLY -> List.of();
      case MISSING_PATCH ->
          List.of(
              new Reason(
                  Reason.Kind.INCOMPLETE_SERIES,
                  "the series lacks " + Wording.some(details),
                  "Pass the whole series."));
      case BINARIES_DISAGREE ->
          details.stream().map(why -> new Reason(Reason.Kind.BINARIES_DISAGREE, why, "")).toList();
      case NO_COVERAGE ->
          List.of(
              new Reason(
                  Reason.Kind.NO_COVERAGE,
                  "cover is false, so there is no telling whether the changed code ran",
                  "Build the kernels with KCOV, and take \"cover\" out of their configs."));
      case NO_CONSOLE ->
          List.of(
              new Reason(
                  Reason.Kind.MISSING_DETECTOR,
                  "no console is read, so the kernel's reports go unseen",
                  "Set vm.consoles."));
      // A base that sees less hides no bug of the patched kernel. FindingReasons weighs it.
      case UNEQUAL_DETECTION -> List.of();
    };
  }

  private static Optional<Reason> ofIncidents(
      Incident.Kind kind, List<Incident> patched, List<Incident> base) {
    boolean alone = !patched.isEmpty() && base.isEmpty();
    boolean often =
        alone && patched.stream().mapToInt(Incident::count).sum() > MACHINE_FAULTS_BY_CHANCE;
    Set<String> onBase = base.stream().map(Incident::detail).collect(Collectors.toSet());
    List<String> own =
        patched.stream().map(Incident::detail).filter(d -> !onBase.contains(d)).toList();
    return switch (kind) {
      case BOOT_OOPS -> reason(!own.isEmpty(), "crashed in a boot", own);
      case PROBE_UNANSWERED ->
          reason(!own.isEmpty(), "left a probe of the machine check unanswered", own);
      case BOOT_STALLED -> reason(alone, "stalled in a boot", own);
      case AGENT_FAILURE -> reason(alone, "lost its agent", own);
      case RESTORE_FAILED ->
          reason(often, "failed again and again to come back from a snapshot", own);
      case VM_BROKE -> reason(often, "lost its VM again and again", own);
      // The user asked to suppress the first, and the second is a finding as well.
      case SUPPRESSED_CRASH, PROBE_CRASH, BOOT, LEAK_SCAN -> Optional.empty();
    };
  }

  private static Optional<Reason> reason(boolean open, String what, List<String> details) {
    return open
        ? Optional.of(
            new Reason(
                Reason.Kind.PATCHED_ONLY_INCIDENT,
                "only the patched kernel %s: %s".formatted(what, Wording.quoted(details)),
                "Run again with -cold -debug to see its console."))
        : Optional.empty();
  }

  private static List<Incident> only(Incident.Kind kind, List<Incident> incidents) {
    return incidents.stream().filter(incident -> incident.kind() == kind).toList();
  }
}
