package syzdiff.repro.loop;

import java.util.List;
import java.util.Optional;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.PatchFacts;

/** Sorts crashes into cases, and matches them across the kernels. Guarded by a {@link Casebook}. */
final class CrashSorter {
  private final PatchFacts patch;
  private final Cases cases;
  private final Merges merges;
  private final FollowUps followUps;

  CrashSorter(PatchFacts patch, Cases cases, Merges merges, FollowUps followUps) {
    this.patch = patch;
    this.cases = cases;
    this.merges = merges;
    this.followUps = followUps;
  }

  void onPatched(Crash crash) {
    Report report = crash.report();
    if (Facts.isNameless(report)) {
      // What base has shown under such a title says nothing about this crash.
      cases.find(report.title()).filter(Case::isBaseOnly).ifPresent(cases::remove);
    }
    Case found = cases.of(report);
    boolean isNew = found.isBaseOnly();
    boolean wasOnStack = found.facts.patchOnStack();
    if (isNew) {
      found.facts = found.facts.withOutcome(Outcome.OPEN);
      found.mergedInto = merges.hostOf(found.title).orElse(null);
    }
    addPatchedReport(found, report);
    found.addPatchedCrash(crash);
    Case host = found.mergedInto;
    if (host != null) {
      host.draft.addCrashes(Side.PATCHED, 1);
      cases.publish(host);
    } else {
      followUps.afterCrash(found, isNew, found.facts.patchOnStack() && !wasOnStack);
    }
    cases.publish(found);
  }

  /** Also takes over what base has shown of the same bug. */
  void addPatchedReport(Case target, Report report) {
    target.facts = target.facts.withPatched(report, patch);
    for (Case other : cases.all()) {
      for (Report onBase : other.facts.base()) {
        if (!target.facts.titles(Side.BASE).contains(onBase.title())
            && matches(List.of(report), onBase)) {
          target.facts = target.facts.withBase(onBase);
          target.draft.addCrashes(Side.BASE, other.crashes(Side.BASE));
          target.file(Side.BASE, onBase);
          if (other.isBaseOnly()) {
            cases.remove(other);
          }
        }
      }
    }
  }

  void onBase(Crash crash) {
    Report report = crash.report();
    List<Case> alike =
        cases.all().stream().filter(c -> matches(c.facts.patched(), report)).toList();
    alike.forEach(match -> addBaseCrash(match, crash));
    Optional<Case> sameTitle = cases.find(report.title());
    // A case of this title that does not match has a title that names no bug, so it says nothing.
    if (alike.isEmpty() && sameTitle.map(Case::isBaseOnly).orElse(true)) {
      Case baseOnly = cases.of(report);
      baseOnly.latest = crash;
      if (sameTitle.isEmpty()) {
        followUps.replayOnPatched(baseOnly);
      }
      addBaseCrash(baseOnly, crash);
    }
  }

  void addBaseCrash(Case target, Crash crash) {
    boolean first = !target.facts.seenOnBase();
    target.facts = target.facts.withBase(crash.report());
    target.draft.addCrashes(Side.BASE, 1);
    target.file(Side.BASE, crash);
    merges.undo(target).forEach(followUps::investigate);
    if (first && target.isUndecided()) {
      followUps.investigate(target);
    }
    followUps.lookAgain(target);
    cases.publish(target);
  }

  /** Whether a report of the patched kernel is of a bug that is known not to accuse the patch. */
  boolean isBystander(Report report) {
    return cases
            .find(report.title())
            .filter(own -> own.facts.outcome().kind() == Outcome.Kind.BASE_CRASHED_OTHERWISE)
            .isPresent()
        || cases.all().stream()
            .flatMap(other -> other.facts.base().stream())
            .anyMatch(onBase -> matches(List.of(report), onBase));
  }

  private boolean matches(List<Report> patched, Report onBase) {
    return !Facts.isNameless(onBase) && patch.sameBug(patched, onBase);
  }
}
