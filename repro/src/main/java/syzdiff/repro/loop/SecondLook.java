package syzdiff.repro.loop;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.check.Variants;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.search.Reach;

/** A few trials, and no boot, for a further crash under a title that base has shown too. */
final class SecondLook {
  /** What the look showed. */
  sealed interface Sight {}

  record AvoidsPatch() implements Sight {}

  record CrashesBase(Conclusion conclusion) implements Sight {}

  /**
   * It runs changed code, and base survived its programs.
   *
   * @param repeats its last program crashed the patched kernel again
   */
  record Unexplained(boolean repeats) implements Sight {}

  /** A VM broke, or the look itself failed. */
  record Failed() implements Sight {}

  private SecondLook() {}

  /**
   * Looks at one crash of the patched kernel.
   *
   * @throws AbandonedException if it is cancelled, or a VM keeps failing
   */
  static Sight at(Lab lab, Crash crash, Bench.Control control) throws InterruptedException {
    Recipe last = Replays.lastProgram(crash);
    if (!lab.patch().isOnStackOf(crash.report())) {
      try (Bench patched = new Bench(lab, Side.PATCHED, control)) {
        if (!Reach.reachesPatch(lab, patched, last.programs())) {
          return new AvoidsPatch();
        }
      }
    }
    Predicate<Report> sameBug = report -> lab.patch().sameBug(List.of(crash.report()), report);
    try (Bench base = new Bench(lab, Side.BASE, control)) {
      for (Recipe recipe : List.of(last, Replays.wholeLog(crash))) {
        base.restore();
        Optional<Crash> alike = base.crashOf(recipe).filter(found -> sameBug.test(found.report()));
        if (alike.isPresent()) {
          return new CrashesBase(Conclusion.crashesBase(recipe, alike.get()));
        }
      }
      for (Crash race :
          Variants.sweepPreemptions(base, last, lab.patch().changedOnBase(), sameBug)) {
        if (sameBug.test(race.report())) {
          return new CrashesBase(Conclusion.crashesBase(last, race));
        }
      }
    }
    try (Bench patched = new Bench(lab, Side.PATCHED, control)) {
      return new Unexplained(patched.crashOf(last).isPresent());
    }
  }
}
