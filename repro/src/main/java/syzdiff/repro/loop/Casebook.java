package syzdiff.repro.loop;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * The one way to the cases, for any thread: crashes come in, assignments go out, and conclusions
 * come back. Its lock guards the cases and all that work on them.
 */
final class Casebook {
  /** What an investigation starts from. */
  record Assignment(Crash crash, Facts facts, int attempt, boolean recurred) {}

  private final Lab lab;
  private final Cases cases;
  private final Merges merges;
  private final FollowUps followUps;
  private final CrashSorter sorter;

  Casebook(Lab lab, Agenda agenda) {
    this.lab = lab;
    cases = new Cases(lab);
    merges = new Merges(cases);
    followUps = new FollowUps(agenda);
    sorter = new CrashSorter(lab.patch(), cases, merges, followUps);
    cases.all().stream().filter(Case::isUndecided).forEach(followUps::investigate);
  }

  /** Records a symbolised crash. */
  synchronized void sighted(Side side, Crash crash) {
    switch (side) {
      case PATCHED -> sorter.onPatched(crash);
      case BASE -> sorter.onBase(crash);
    }
  }

  /** What to investigate under a title, if anything is left to. */
  synchronized Optional<Assignment> assign(String title) {
    Case found = cases.find(title).orElse(null);
    if (found == null || found.mergedInto != null) {
      return Optional.empty();
    }
    Outcome.Kind kind = found.facts.outcome().kind();
    if (kind.concludes() && (kind != Outcome.Kind.BASE_CRASHED || found.facts.isNameless())) {
      return Optional.empty();
    }
    return found
        .takeCrash()
        .map(crash ->
            new Assignment(
                crash, found.facts, found.failedAttempts, found.crashes(Side.PATCHED) > 1));
  }

  /**
   * The last programs of the title's newest crashes, where any crash stands for the bug: under a
   * nameless title, or one that base has too, each may be another bug.
   */
  synchronized List<Program> otherCulprits(String title) {
    return cases.find(title).stream()
        .filter(found ->
            found.suspect == null && !found.facts.isNameless() && !found.facts.seenOnBase())
        .flatMap(found -> found.unchecked.reversed().stream())
        .map(crash -> crash.lastPrograms().getLast())
        .toList();
  }

  /** A crash under a title of both kernels that nobody has looked at. */
  synchronized Optional<Crash> assignSecondLook(String title) {
    return cases
        .find(title)
        .filter(followUps::wantsSecondLook)
        .map(found -> found.unchecked.getLast());
  }

  /** Records what a second look came to. */
  synchronized void looked(Crash crash, SecondLook.Sight sight) {
    amend(
        crash.report().title(),
        found -> {
          found.unchecked.remove(crash);
          switch (sight) {
            case SecondLook.AvoidsPatch unused -> {}
            case SecondLook.Failed unused -> followUps.afterFailedLook(found, crash);
            case SecondLook.CrashesBase shown ->
                conclude(found.title, shown.conclusion(), Map.of());
            case SecondLook.Unexplained unexplained ->
                followUps.afterUnexplained(found, crash, unexplained.repeats());
          }
        });
  }

  /** Ends a piece of work on a title, and asks for the next if crashes still wait under it. */
  synchronized void release(String title) {
    cases.find(title).ifPresent(followUps::lookAgain);
  }

  /** Whether base has shown the bug, and nothing so far ties it to the patch. */
  synchronized boolean looksShared(String title) {
    return cases
        .find(title)
        .filter(found -> found.facts.seenOnBase() && !found.facts.throughChangedCode())
        .isPresent();
  }

  synchronized boolean isBystander(Report report) {
    return sorter.isBystander(report);
  }

  synchronized boolean mergeIntoAccused(String title, String reproducedTitle) {
    return merges.merge(title, reproducedTitle);
  }

  /** Records an investigation's result, unless an earlier one says more. Returns whether it did. */
  synchronized boolean conclude(String title, Conclusion conclusion, Map<String, String> files) {
    Case subject = cases.find(title).orElse(null);
    if (subject == null) {
      return false;
    }
    // Before the outcome, so that the patch is never accused in between.
    for (Crash crash : conclusion.reproduced()) {
      sorter.addPatchedReport(subject, crash.report());
    }
    conclusion.bystanders().forEach(sorter::onBase);
    boolean counts = counts(subject, conclusion.outcome().kind());
    if (counts) {
      apply(subject, conclusion, files);
    }
    cases.publish(subject);
    if (counts) {
      conclusion.reproduced().forEach(crash -> merges.merge(crash.report().title(), title));
    }
    return counts;
  }

  private boolean counts(Case subject, Outcome.Kind kind) {
    if (subject.facts.outcome().kind().concludes()) {
      return kind == Outcome.Kind.BASE_SURVIVED;
    }
    if (kind == Outcome.Kind.BASE_CRASHED && subject.facts.isNameless() && !subject.explainOne()) {
      followUps.afterOneExplained(subject);
      return false;
    }
    return true;
  }

  private void apply(Case subject, Conclusion conclusion, Map<String, String> files) {
    subject.facts = subject.facts.withOutcome(conclusion.outcome());
    files.forEach(subject::attach);
    Recipe recipe = conclusion.recipe();
    if (recipe != null) {
      subject.setReproducer(recipe.describe(lab.environment()));
      subject.draft.runs(Side.PATCHED, conclusion.patched(), 0);
      subject.draft.runs(Side.BASE, conclusion.base(), conclusion.variants());
    }
    if (conclusion.onBase() != null) {
      sorter.addBaseCrash(subject, conclusion.onBase());
    }
    if (subject.isUndecided()) {
      followUps.afterFailure(subject);
    }
  }

  /** Changes a case, if it exists, and publishes it. */
  synchronized void amend(String title, Consumer<Case> change) {
    cases
        .find(title)
        .ifPresent(found -> {
          change.accept(found);
          cases.publish(found);
        });
  }

  /** Leaves no case in progress, and gives each the final exposure. */
  synchronized void end() {
    for (Case each : cases.all()) {
      if (followUps.wantsSecondLook(each)) {
        each.facts = each.facts.withReachUnknown();
      }
      if (!each.isBaseOnly() && each.facts.outcome().kind() == Outcome.Kind.OPEN) {
        each.facts =
            each.facts.withOutcome(
                Outcome.of(Outcome.Kind.INCOMPLETE, "the run ended before it was decided"));
      }
      cases.publish(each);
    }
  }
}
