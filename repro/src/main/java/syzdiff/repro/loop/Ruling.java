package syzdiff.repro.loop;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Status;

/** A status and its reason. It depends on the facts alone, not on the order that they came in. */
record Ruling(Status status, String reason) {
  /** The failing function and its nearest callers; deeper frames only tell how it was entered. */
  private static final int TELLING_FRAMES = 3;

  /**
   * Empty for what is no finding: a failure of the agent, unless the patch demonstrably causes it.
   */
  static Optional<Ruling> of(Facts facts, Map<String, String> renames, Exposure onBase) {
    Report first = (facts.patched().isEmpty() ? facts.base() : facts.patched()).getFirst();
    Outcome outcome = facts.outcome();
    if (first.kind() == CrashKind.AGENT_FAILURE) {
      return outcome.kind() == Outcome.Kind.BASE_SURVIVED
          ? Optional.of(suspected("The guest's agent fails on the patched kernel", outcome))
          : Optional.empty();
    }
    if (facts.patched().isEmpty()) {
      String evidence = outcome.detail().isEmpty() ? "" : ": " + outcome.detail();
      return Optional.of(
          new Ruling(
              Status.BASE_ONLY,
              "Seen on base only, so the patch may have fixed it" + evidence + "."));
    }
    return Optional.of(facts.seenOnBase() ? onBoth(facts, renames) : onPatched(outcome, onBase));
  }

  private static Ruling onPatched(Outcome outcome, Exposure onBase) {
    return switch (outcome.kind()) {
      case OPEN -> new Ruling(Status.IN_PROGRESS, "Seen on the patched kernel; being reproduced.");
      case BASE_SURVIVED -> ruling(Status.PATCHED_ONLY, "Only the patched kernel has it", outcome);
      case BASE_CRASHED -> ruling(Status.AFFECTS_BOTH, "Base has it too", outcome);
      case BASE_CRASHED_OTHERWISE -> suspected("Seen on the patched kernel only", outcome);
      case INCOMPLETE, NOT_REPRODUCED, UNRELIABLE ->
          new Ruling(
              Status.SUSPECTED,
              "Seen on the patched kernel only, while base ran %d programs, but %s."
                  .formatted(onBase.programs(), outcome.detail()));
    };
  }

  private static Ruling onBoth(Facts facts, Map<String, String> renames) {
    Outcome outcome = facts.outcome();
    Outcome.Kind kind = outcome.kind();
    if (kind == Outcome.Kind.BASE_CRASHED) {
      return ruling(Status.AFFECTS_BOTH, "Base has it too", outcome);
    }
    if (kind == Outcome.Kind.BASE_SURVIVED && facts.throughChangedCode()) {
      return suspected(
          "Base has shown a like crash, but this one runs through changed code", outcome);
    }
    if (!facts.patchOnStack()) {
      return new Ruling(
          Status.AFFECTS_BOTH, "Seen on both kernels, with no changed code on its stack.");
    }
    if (kind == Outcome.Kind.OPEN) {
      return new Ruling(
          Status.IN_PROGRESS, "Seen on both kernels, but in changed code; being reproduced.");
    }
    return shareStack(facts, renames)
        ? new Ruling(Status.AFFECTS_BOTH, "Seen on both kernels, with the same stack.")
        : suspected(
            "Base has shown a like crash, but this one has another stack, through changed code",
            outcome);
  }

  private static boolean shareStack(Facts facts, Map<String, String> renames) {
    List<List<String>> onBase = facts.base().stream().map(base -> top(base, Map.of())).toList();
    return facts.patched().stream().anyMatch(report -> onBase.contains(top(report, renames)));
  }

  private static List<String> top(Report report, Map<String, String> renames) {
    return report.frames().stream()
        .filter(frame -> !frame.inlined())
        .limit(TELLING_FRAMES)
        .map(frame -> renames.getOrDefault(frame.function(), frame.function()))
        .toList();
  }

  private static Ruling suspected(String claim, Outcome outcome) {
    return ruling(Status.SUSPECTED, claim, outcome);
  }

  private static Ruling ruling(Status status, String claim, Outcome outcome) {
    return new Ruling(status, claim + ": " + outcome.detail() + ".");
  }
}
