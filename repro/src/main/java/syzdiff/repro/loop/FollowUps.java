package syzdiff.repro.loop;

import java.time.Duration;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Side;

/** Decides what work a case calls for, and puts it on the agenda. Guarded by a {@link Casebook}. */
final class FollowUps {
  /** As in syzkaller. A crash that keeps coming earns further attempts, ever more rarely. */
  private static final int MAX_ATTEMPTS = 6;

  /** A bug that base has shown is most likely base's, and must not keep the VM from fuzzing. */
  private static final int MAX_SHARED_ATTEMPTS = 2;

  /** How often a later crash under a title of both kernels gets a whole investigation. */
  private static final int MAX_REOPENINGS = 3;

  private static final Duration FIRST_RETRY = Duration.ofSeconds(10);

  private final Agenda agenda;

  FollowUps(Agenda agenda) {
    this.agenda = agenda;
  }

  void investigate(Case subject) {
    agenda.add(subject.title, urgency(subject.facts), Duration.ZERO);
  }

  private static Agenda.Urgency urgency(Facts facts) {
    Report report = facts.patched().getFirst();
    if (facts.seenOnBase()) {
      return Agenda.Urgency.SHARED;
    }
    if (Investigation.namesNoBug(report) || report.kind().isHang()) {
      return Agenda.Urgency.VAGUE;
    }
    return facts.patchOnStack() ? Agenda.Urgency.IN_PATCH : Agenda.Urgency.NEW;
  }

  void replayOnPatched(Case baseOnly) {
    agenda.add(baseOnly.title, Agenda.Urgency.BASE_ONLY, Duration.ZERO);
  }

  /** After a crash of the patched kernel, which may be the first with changed code on its stack. */
  void afterCrash(Case subject, boolean isNew, boolean newlyOnStack) {
    if (subject.facts.isNameless() && subject.facts.outcome().kind() == Outcome.Kind.BASE_CRASHED) {
      subject.reopen();
      investigate(subject);
    } else if (isNew || (newlyOnStack && subject.isUndecided())) {
      investigate(subject);
    } else if (subject.facts.seenOnBase()) {
      lookAgain(subject);
    } else if (subject.isUndecided() && Integer.bitCount(subject.crashes(Side.PATCHED)) == 1) {
      // A new log is a new chance.
      retry(subject, Duration.ZERO);
    }
  }

  /** After an attempt that settled nothing. */
  void afterFailure(Case subject) {
    int failures = ++subject.failedAttempts;
    if (failures < (subject.facts.seenOnBase() ? MAX_SHARED_ATTEMPTS : MAX_ATTEMPTS)) {
      retry(subject, FIRST_RETRY.multipliedBy(1L << (failures - 1)));
    }
  }

  /**
   * After base has shown one crash of a nameless title with its programs, while others are left.
   */
  void afterOneExplained(Case subject) {
    if (subject.unchecked.isEmpty()) {
      subject.facts =
          subject.facts.withOutcome(
              Outcome.of(Outcome.Kind.INCOMPLETE, "not all of its crashes could be tried on base"));
    } else if (subject.facts.outcome().kind() == Outcome.Kind.OPEN) {
      investigate(subject);
    } else {
      retry(subject, Duration.ZERO);
    }
  }

  /** One title can hide a second bug behind one of base, so its other crashes are looked at too. */
  void lookAgain(Case subject) {
    if (wantsSecondLook(subject)) {
      agenda.add(subject.title, Agenda.Urgency.SECOND_LOOK, Duration.ZERO);
    }
  }

  boolean wantsSecondLook(Case subject) {
    Facts facts = subject.facts;
    Outcome.Kind kind = facts.outcome().kind();
    boolean staysSuspected =
        facts.throughChangedCode() && kind.concludes() && kind != Outcome.Kind.BASE_CRASHED;
    return facts.seenOnBase()
        && !facts.isNameless()
        && !staysSuspected
        && !subject.unchecked.isEmpty()
        && subject.reopenings < MAX_REOPENINGS;
  }

  /**
   * After a second look at a crash that runs changed code, and whose programs base survived.
   *
   * @param repeats its program crashed the patched kernel again, so base's survival was hardly luck
   */
  void afterUnexplained(Case subject, Crash crash, boolean repeats) {
    boolean alreadyOpen = subject.facts.throughChangedCode() && subject.isUndecided();
    boolean baseCrashed = subject.facts.outcome().kind() == Outcome.Kind.BASE_CRASHED;
    subject.facts = subject.facts.withReach(true);
    subject.suspect = crash;
    subject.reopenings++;
    if (!repeats && (alreadyOpen || baseCrashed)) {
      retry(subject, Duration.ZERO);
    } else {
      subject.reopen();
      investigate(subject);
    }
  }

  void afterFailedLook(Case subject, Crash crash) {
    subject.facts = subject.facts.withReachUnknown();
    subject.suspect = crash;
    subject.reopenings++;
    retry(subject, Duration.ZERO);
  }

  private void retry(Case subject, Duration delay) {
    agenda.add(subject.title, Agenda.Urgency.SPARE, delay);
  }
}
