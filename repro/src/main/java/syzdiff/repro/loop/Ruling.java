package syzdiff.repro.loop;

import java.util.Optional;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Status;

/** A status and its reason. It depends on the facts alone, not on the order that they came in. */
record Ruling(Status status, String reason) {
  /** Empty for what is no finding: a failure of the agent that base shows. */
  static Optional<Ruling> of(Facts facts, Exposure onBase) {
    Report first = (facts.patched().isEmpty() ? facts.base() : facts.patched()).getFirst();
    Outcome outcome = facts.outcome();
    if (first.kind() == CrashKind.AGENT_FAILURE) {
      if (facts.patched().isEmpty() || outcome.kind() == Outcome.Kind.BASE_CRASHED) {
        return Optional.empty();
      }
      // Never an accusation: the agent is no part of the kernel.
      if (outcome.kind() == Outcome.Kind.BASE_SURVIVED) {
        return Optional.of(suspected("The guest's agent fails on the patched kernel", outcome));
      }
    }
    if (facts.patched().isEmpty()) {
      String evidence = outcome.detail().isEmpty() ? "" : ": " + outcome.detail();
      return Optional.of(
          new Ruling(
              Status.BASE_ONLY,
              "Seen on base only, so the patch may have fixed it" + evidence + "."));
    }
    return Optional.of(facts.seenOnBase() ? onBoth(facts) : onPatched(facts, onBase));
  }

  private static Ruling onPatched(Facts facts, Exposure onBase) {
    Outcome outcome = facts.outcome();
    return switch (outcome.kind()) {
      case OPEN -> new Ruling(Status.IN_PROGRESS, "Seen on the patched kernel; being reproduced.");
      case BASE_SURVIVED -> ruling(Status.PATCHED_ONLY, "Only the patched kernel has it", outcome);
      case BASE_CRASHED -> ruling(Status.AFFECTS_BOTH, "Base has it too", outcome);
      case BASE_CRASHED_OTHERWISE -> suspected("Seen on the patched kernel only", outcome);
      case INCOMPLETE, NOT_REPRODUCED, UNRELIABLE ->
          facts.isNameless()
              ? suspected("Base has not shown it with the same programs", outcome)
              : new Ruling(
                  Status.SUSPECTED,
                  "Seen on the patched kernel only, while base ran %d programs, but %s."
                      .formatted(onBase.programs(), outcome.detail()));
    };
  }

  /** A like report on base clears only a crash that is known to keep away from the patch. */
  private static Ruling onBoth(Facts facts) {
    Outcome outcome = facts.outcome();
    if (outcome.kind() == Outcome.Kind.BASE_CRASHED) {
      return ruling(Status.AFFECTS_BOTH, "Base has it too", outcome);
    }
    if (!facts.throughChangedCode() && !facts.reachUnknown()) {
      return new Ruling(
          Status.AFFECTS_BOTH,
          "Seen on both kernels, with no changed code on its stack or in its program.");
    }
    if (outcome.kind() == Outcome.Kind.OPEN) {
      return new Ruling(Status.IN_PROGRESS, "Seen on both kernels; being compared.");
    }
    return suspected(
        "Base has shown a like crash, but this one %s through changed code"
            .formatted(facts.throughChangedCode() ? "runs" : "may run"),
        outcome);
  }

  private static Ruling suspected(String claim, Outcome outcome) {
    return ruling(Status.SUSPECTED, claim, outcome);
  }

  private static Ruling ruling(Status status, String claim, Outcome outcome) {
    return new Ruling(status, claim + ": " + outcome.detail() + ".");
  }
}
