package syzdiff.repro.loop;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * Sorts crashes into cases, matches them across the kernels, publishes their findings, and puts the
 * work that they call for on the agenda. Thread-safe.
 */
final class Casebook {
  /** What an investigation starts from. */
  record Assignment(Crash crash, Facts facts, int attempt, boolean recurred) {}

  private final Lab lab;
  private final Agenda agenda;
  private final Map<Side, Exposure> earlierExposure = new EnumMap<>(Side.class);

  @GuardedBy("this")
  private final Map<String, Case> cases = new LinkedHashMap<>();

  Casebook(Lab lab, Agenda agenda) {
    this.lab = lab;
    this.agenda = agenda;
    for (Finding finding : lab.findings().all()) {
      for (Side side : Side.values()) {
        earlierExposure.merge(
            side, finding.on(side).exposure(), (a, b) -> a.programs() > b.programs() ? a : b);
      }
      Case.resume(lab, finding).ifPresent(resumed -> cases.put(resumed.title, resumed));
    }
    for (Case resumed : cases.values()) {
      if (!resumed.isBaseOnly() && !resumed.facts.outcome().kind().concludes()) {
        schedule(resumed);
      }
    }
  }

  /** Records a symbolised crash. */
  synchronized void sighted(Side side, Crash crash) {
    if (side == Side.BASE) {
      sightedOnBase(crash);
      return;
    }
    Case known = cases.get(crash.report().title());
    boolean isNew = known == null || known.isBaseOnly();
    boolean wasOnStack = known != null && known.facts.patchOnStack();
    Case found = sightedOnPatched(crash);
    int count = found.crashes(Side.PATCHED);
    Outcome.Kind kind = found.facts.outcome().kind();
    if (found.mergedInto != null) {
      publish(countInHost(found.mergedInto, 1));
    } else if (isNew || (found.facts.patchOnStack() && !wasOnStack && !kind.concludes())) {
      schedule(found);
    } else if (Integer.bitCount(count) == 1
        && (kind == Outcome.Kind.BASE_CRASHED || !kind.concludes())) {
      // A new log is a new chance, and one title can hide a second bug behind a known one.
      agenda.add(found.title, Agenda.Urgency.SPARE, Duration.ZERO);
    }
    publish(found);
  }

  @GuardedBy("this")
  private Case sightedOnPatched(Crash crash) {
    Case found = caseFor(crash.report());
    if (found.isBaseOnly()) {
      found.facts = found.facts.withOutcome(Outcome.OPEN);
      found.mergedInto = hostOf(found.title).orElse(null);
    }
    addPatchedReport(found, crash.report());
    found.latest = crash;
    found.draft.addCrashes(Side.PATCHED, 1);
    found.file(Side.PATCHED, crash);
    return found;
  }

  /** Also takes over what base has shown of the same bug. */
  @GuardedBy("this")
  private void addPatchedReport(Case target, Report report) {
    target.facts = target.facts.withPatched(report, lab.patch());
    for (Case other : List.copyOf(cases.values())) {
      for (Report onBase : other.facts.base()) {
        if (!target.facts.titles(Side.BASE).contains(onBase.title())
            && lab.patch().sameBug(List.of(report), onBase)) {
          target.facts = target.facts.withBase(onBase);
          target.draft.addCrashes(Side.BASE, other.crashes(Side.BASE));
          target.file(Side.BASE, onBase);
          if (other.isBaseOnly()) {
            cases.remove(other.title);
            other.unpublish();
          }
        }
      }
    }
  }

  @GuardedBy("this")
  private void sightedOnBase(Crash crash) {
    Report report = crash.report();
    List<Case> matches =
        cases.values().stream()
            .filter(c -> lab.patch().sameBug(c.facts.patched(), report))
            .toList();
    matches.forEach(match -> addBaseCrash(match, crash));
    Case sameTitle = cases.get(report.title());
    // A case of this title that does not match has a title that names no bug, so it says nothing.
    if (matches.isEmpty() && (sameTitle == null || sameTitle.isBaseOnly())) {
      Case baseOnly = caseFor(report);
      baseOnly.latest = crash;
      if (sameTitle == null) {
        agenda.add(baseOnly.title, Agenda.Urgency.SPARE, Duration.ZERO);
      }
      addBaseCrash(baseOnly, crash);
    }
  }

  @GuardedBy("this")
  private void addBaseCrash(Case target, Crash crash) {
    boolean first = !target.facts.seenOnBase();
    target.facts = target.facts.withBase(crash.report());
    target.draft.addCrashes(Side.BASE, 1);
    target.file(Side.BASE, crash);
    for (Case guest : cases.values()) {
      // It was merged on the strength of an accusation that is now withdrawn.
      if (guest.mergedInto == target) {
        guest.mergedInto = null;
        countInHost(target, -guest.crashes(Side.PATCHED)).draft.removeTitles(List.of(guest.title));
        schedule(guest);
        publish(guest);
      }
    }
    if (first && !target.isBaseOnly() && !target.facts.outcome().kind().concludes()) {
      schedule(target);
    }
    publish(target);
  }

  /** What to investigate under a title, if anything is left to. */
  synchronized Optional<Assignment> assign(String title) {
    Case found = cases.get(title);
    if (found == null || found.latest == null || found.mergedInto != null) {
      return Optional.empty();
    }
    Outcome.Kind kind = found.facts.outcome().kind();
    if (kind.concludes() && kind != Outcome.Kind.BASE_CRASHED) {
      return Optional.empty();
    }
    return Optional.of(
        new Assignment(
            found.latest, found.facts, found.failedAttempts, found.crashes(Side.PATCHED) > 1));
  }

  /** Whether base has shown the bug, and nothing ties it to the patch. */
  synchronized boolean isCleared(String title) {
    Case found = cases.get(title);
    return found != null && found.facts.seenOnBase() && !found.facts.throughChangedCode();
  }

  /** Whether a report of the patched kernel is of a bug that is known not to accuse the patch. */
  synchronized boolean isBystander(Report report) {
    Case own = cases.get(report.title());
    return (own != null && own.facts.outcome().kind() == Outcome.Kind.BASE_CRASHED_OTHERWISE)
        || cases.values().stream()
            .flatMap(other -> other.facts.base().stream())
            .anyMatch(onBase -> lab.patch().sameBug(List.of(report), onBase));
  }

  /** Makes a case part of the accused one that has the other title, if there is one. */
  synchronized boolean mergeIntoAccused(String title, String reproducedTitle) {
    Case guest = cases.get(title);
    Case host = hostOf(reproducedTitle).orElse(null);
    if (guest == null
        || host == null
        || guest == host
        || guest.mergedInto != null
        || guest.facts.seenOnBase()
        || guest.facts.outcome().kind().concludes()) {
      return false;
    }
    guest.mergedInto = host;
    host.draft.seenBy(guest.draft.build().firstSeenSeconds());
    countInHost(host, guest.crashes(Side.PATCHED)).draft.addTitles(List.of(title));
    publish(host);
    publish(guest);
    return true;
  }

  /** Records an investigation's result, unless an earlier one says more. Returns whether it did. */
  synchronized boolean conclude(String title, Conclusion conclusion, Map<String, String> files) {
    Case subject = cases.get(title);
    if (subject == null) {
      return false;
    }
    // Before the outcome, so that the patch is never accused in between.
    for (Crash crash : conclusion.reproduced()) {
      addPatchedReport(subject, crash.report());
    }
    conclusion.bystanders().forEach(this::sightedOnBase);
    Outcome.Kind kind = conclusion.outcome().kind();
    Outcome.Kind before = subject.facts.outcome().kind();
    if (before.concludes() && kind != Outcome.Kind.BASE_SURVIVED) {
      publish(subject);
      return false;
    }
    subject.facts = subject.facts.withOutcome(conclusion.outcome());
    files.forEach(subject::attach);
    Recipe recipe = conclusion.recipe();
    if (recipe != null) {
      subject.setReproducer(recipe.describe(lab.environment()));
      subject.draft.runs(Side.PATCHED, conclusion.patched(), 0);
      subject.draft.runs(Side.BASE, conclusion.base(), conclusion.variants());
    }
    if (conclusion.onBase() != null) {
      addBaseCrash(subject, conclusion.onBase());
    }
    if (!kind.concludes() && !subject.isBaseOnly()) {
      subject.failedAttempt().ifPresent(delay -> agenda.add(title, Agenda.Urgency.SPARE, delay));
    }
    publish(subject);
    for (Crash crash : conclusion.reproduced()) {
      mergeIntoAccused(crash.report().title(), title);
    }
    return true;
  }

  /** Changes a case, if it exists, and publishes it. */
  synchronized void amend(String title, Consumer<Case> change) {
    Case found = cases.get(title);
    if (found != null) {
      change.accept(found);
      publish(found);
    }
  }

  /** Leaves no case in progress, and gives each the final exposure. */
  synchronized void end() {
    for (Case each : cases.values()) {
      if (!each.isBaseOnly() && each.facts.outcome().kind() == Outcome.Kind.OPEN) {
        each.facts =
            each.facts.withOutcome(
                Outcome.of(Outcome.Kind.INCOMPLETE, "the run ended before it was decided"));
      }
      publish(each);
    }
  }

  private void schedule(Case subject) {
    agenda.add(subject.title, subject.urgency(), Duration.ZERO);
  }

  @GuardedBy("this")
  private Optional<Case> hostOf(String title) {
    return cases.values().stream()
        .filter(Case::isAccused)
        .filter(
            host -> host.title.equals(title) || host.draft.build().otherTitles().contains(title))
        .findFirst();
  }

  private static Case countInHost(Case host, int crashes) {
    host.draft.addCrashes(Side.PATCHED, crashes);
    return host;
  }

  @GuardedBy("this")
  private Case caseFor(Report report) {
    return cases.computeIfAbsent(
        report.title(), title -> new Case(lab.findings(), report, lab.clock().seconds()));
  }

  private void publish(Case subject) {
    subject.publish(
        lab,
        side ->
            earlierExposure
                .getOrDefault(side, Exposure.NONE)
                .plus(lab.kernel(side).exposure().get()));
  }
}
