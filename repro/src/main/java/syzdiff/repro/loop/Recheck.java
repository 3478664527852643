package syzdiff.repro.loop;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.crash.BugMatcher;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.types.Target;
import syzdiff.repro.check.Certainty;
import syzdiff.repro.check.SurvivalCheck;
import syzdiff.repro.check.Variants;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Recipe;

/** Runs a finding's reproducer on a third kernel, such as one with part of a series applied. */
public final class Recheck {
  private Recheck() {}

  /** What the third kernel did. */
  public enum Answer {
    SHOWS,
    /** It survived as many runs as base had to. */
    SURVIVES,
    /** Its VM failed, it crashed in another way, or the finding has no reproducer. */
    UNKNOWN
  }

  /**
   * Says whether the kernel has the finding's bug.
   *
   * @param findings the ledger that holds the finding and its reports
   * @param renames from a function's name in the patched kernel to its name in base; the third
   *     kernel may use either
   */
  public static Answer of(
      Finding finding,
      Findings findings,
      Target target,
      MachinePool pool,
      Map<String, String> renames)
      throws InterruptedException {
    Reproducer reproducer = finding.reproducer();
    if (reproducer == null) {
      return Answer.UNKNOWN;
    }
    List<Report> known = Case.storedFacts(findings, finding).map(Facts::patched).orElse(List.of());
    Predicate<Report> sameBug =
        report ->
            report.title().equals(finding.title())
                || finding.otherTitles().contains(report.title())
                || known.stream()
                    .anyMatch(ours ->
                        BugMatcher.same(ours, report, renames)
                            || BugMatcher.same(ours, report, Map.of()));
    Recipe recipe = Recipe.of(target, reproducer);
    SurvivalCheck check = new SurvivalCheck(recipe, sameBug);
    try (Bench bench = Bench.alone(pool)) {
      check.runInThisBoot(
          bench, Math.max(Certainty.MIN_BASE_RUNS, finding.base().reproducer().runs()));
      Optional<Crash> crash = check.crash();
      if (crash.isPresent()) {
        return sameBug.test(crash.get().report()) ? Answer.SHOWS : Answer.UNKNOWN;
      }
      Set<String> changed =
          finding.frames().stream()
              .filter(StackFrame::touched)
              .map(StackFrame::function)
              .collect(toSet());
      List<Crash> races = Variants.sweepPreemptions(bench, recipe, changed, sameBug);
      if (!races.isEmpty()) {
        return races.stream().anyMatch(race -> sameBug.test(race.report()))
            ? Answer.SHOWS
            : Answer.UNKNOWN;
      }
      return Variants.sweepFaults(bench, recipe, sameBug).isPresent()
          ? Answer.SHOWS
          : Answer.SURVIVES;
    } catch (AbandonedException e) {
      return Answer.UNKNOWN;
    }
  }
}
