package syzdiff.app.verdict;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import syzdiff.app.evidence.DriverProbes;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.Reason;
import syzdiff.patchfocus.focus.CoverageGap;
import syzdiff.patchfocus.focus.PatchCoverage;

/** Whether enough was done for the lack of findings to mean something. */
final class EffortReasons {
  /** A changed function needs this part of the programs, so that a hot one cannot stand for all. */
  private static final int FUNCTION_SHARE = 20;

  /** Base runs a sample, and must have had this part of the programs. */
  private static final int COMPARED_SHARE = 10;

  /** The kernel takes up to 50 s to report a hung task, so a shorter run cannot have seen one. */
  private static final int MIN_FUZZING_SECONDS = 50;

  private static final String MORE_TIME = "Give the run more -time.";
  private static final String HELP_TO_REACH =
      "Give the run more -time, or describe the way there with -descriptions or -repro.";

  private EffortReasons() {}

  static List<Reason> of(RunEvidence evidence, CoverageSummary coverage, Options options) {
    List<Reason> reasons = new ArrayList<>();
    List<CoverageGap> gaps =
        new PatchCoverage(coverage.files(), coverage.functions()).gaps(options.minCoverage());
    gaps.forEach(gap -> reasons.add(of(gap)));
    evidence.drivers().stream()
        .filter(driver -> driver.successes() == 0)
        .forEach(driver -> reasons.add(notProbed(driver)));
    ofStop(evidence.stop(), options).ifPresent(reasons::add);
    if (evidence.stop() != Stop.NOTHING_TO_FUZZ) {
      removedChecks(evidence.exercise(), state -> state == PatchCoverage.State.NOT_REACHED)
          .ifPresent(places ->
              reasons.add(
                  new Reason(
                      Reason.Kind.REMOVED_CHECK_NOT_TAKEN,
                      "the patch removes or changes a check, and no program took its branch on base: "
                          + places,
                      "The inputs that matter are those that base treats apart there. "
                          + HELP_TO_REACH)));
      removedChecks(
              evidence.exercise(),
              state ->
                  state != PatchCoverage.State.NOT_REACHED && state != PatchCoverage.State.REACHED)
          .ifPresent(places ->
              reasons.add(
                  new Reason(
                      Reason.Kind.REMOVED_CHECK_NOT_TAKEN,
                      "the patch removes or changes a check, and KCOV cannot tell whether any input tripped it on base: "
                          + places,
                      "More time will not settle it; review by hand what the check kept out.")));
      ofPrograms(evidence, options.minPrograms()).ifPresent(reasons::add);
      ofLeakScan(evidence.leakScan()).ifPresent(reasons::add);
    }
    return reasons;
  }

  private static Reason of(CoverageGap gap) {
    return switch (gap.kind()) {
      case NOT_BUILT ->
          new Reason(
              Reason.Kind.NOT_BUILT,
              gap.detail(),
              "Build it into both kernels; review does so, but with -kconfig only if it is also given -fit-kconfig. In kernels of your own it may be a module, if 'make modules' has built it.");
      case NOT_INSTRUMENTED ->
          new Reason(
              Reason.Kind.NOT_INSTRUMENTED,
              gap.detail(),
              "KCOV cannot show that it ran, so test it some other way.");
      case NOT_ENTERED -> new Reason(Reason.Kind.NOT_ENTERED, gap.detail(), HELP_TO_REACH);
      case TOO_FEW_LINES -> new Reason(Reason.Kind.TOO_FEW_LINES, gap.detail(), HELP_TO_REACH);
    };
  }

  private static Reason notProbed(DriverProbes driver) {
    return new Reason(
        Reason.Kind.DRIVER_NOT_PROBED,
        driver.tries() == 0
            ? "the driver %s never ran: %s could not be added, or its probe never returned"
                .formatted(driver.driver(), driver.device())
            : "the probe of the driver %s failed in all %d tries, last with %s on %s"
                .formatted(driver.driver(), driver.tries(), driver.error(), driver.device()),
        "Its code after the probe did not run. Give the run more -time, or the values that the driver must read with -repro.");
  }

  private static Optional<Reason> ofStop(Stop stop, Options options) {
    return switch (stop) {
      case NOTHING_TO_FUZZ, TIME_UP -> Optional.empty();
      // A signal is the only end that a run without -time has.
      case INTERRUPTED ->
          options.timeSeconds() == null ? Optional.empty() : cutShort("it was interrupted");
      case FAIL_FAST -> cutShort("-fail-fast ended it");
      case BROKEN_KERNEL -> cutShort("the patched kernel did not build or boot");
      case FAILED -> cutShort("an error ended it");
      case RUNNING ->
          Optional.of(
              new Reason(
                  Reason.Kind.UNFINISHED,
                  "nothing points at the patch so far, but the run has not finished",
                  ""));
    };
  }

  private static Optional<Reason> cutShort(String why) {
    return Optional.of(
        new Reason(
            Reason.Kind.CUT_SHORT,
            "the run was cut short: " + why,
            "Run the same command again, to its end."));
  }

  private static Optional<String> removedChecks(
      Exercise exercise, Predicate<PatchCoverage.State> state) {
    List<String> places =
        exercise.removed().stream()
            .filter(line -> line.required() && state.test(line.state()))
            .map(line -> line.path() + ":" + line.line())
            .toList();
    return places.isEmpty() ? Optional.empty() : Optional.of(Wording.some(places));
  }

  private static Optional<Reason> ofPrograms(RunEvidence evidence, int needed) {
    Exercise done = evidence.exercise();
    if (done.programs() < needed) {
      return tooFew(
          "only %d programs ran the changed code, and %d are required"
              .formatted(done.programs(), needed));
    }
    int toCompare = Math.ceilDiv(needed, COMPARED_SHARE);
    if (done.compared() < toCompare) {
      return tooFew(
          "base ran only %d of the programs that run the changed code, and %d are required"
              .formatted(done.compared(), toCompare));
    }
    int toEnter = Math.ceilDiv(needed, FUNCTION_SHARE);
    List<String> rare =
        done.functions().entrySet().stream()
            .filter(function -> function.getValue() > 0 && function.getValue() < toEnter)
            .map(Map.Entry::getKey)
            .toList();
    if (!rare.isEmpty()) {
      return tooFew("fewer than %d programs entered %s".formatted(toEnter, Wording.some(rare)));
    }
    if (evidence.time().fuzzing() < MIN_FUZZING_SECONDS) {
      return tooFew(
          "the fuzzing lasted %d s, and the kernel needs %d s to report a hang"
              .formatted((long) evidence.time().fuzzing(), MIN_FUZZING_SECONDS));
    }
    return Optional.empty();
  }

  private static Optional<Reason> tooFew(String text) {
    return Optional.of(new Reason(Reason.Kind.TOO_FEW_PROGRAMS, text, MORE_TIME));
  }

  private static Optional<Reason> ofLeakScan(LeakScan scan) {
    return switch (scan) {
      case NOT_BUILT, DONE -> Optional.empty();
      case OWED ->
          Optional.of(
              new Reason(
                  Reason.Kind.UNFINISHED,
                  "kmemleak has not scanned since the last programs ran",
                  "Let the run come to its end."));
      case UNAVAILABLE ->
          Optional.of(
              new Reason(
                  Reason.Kind.MISSING_DETECTOR,
                  "the patched kernel is built with kmemleak, but it does not work in the guest",
                  "Check kmemleak= on its command line, and CONFIG_DEBUG_KMEMLEAK_MEM_POOL_SIZE."));
    };
  }

  static String allClear(RunEvidence evidence, CoverageSummary coverage) {
    if (evidence.stop() == Stop.NOTHING_TO_FUZZ) {
      return coverage.files().isEmpty()
          ? "both kernels have the same code"
          : "the patch changes no code: both kernels have the same instructions and data";
    }
    long programs = evidence.exercise().programs();
    return coverage.reachable() == 0
        ? "nothing in %d programs points at the patch".formatted(programs)
        : "%d programs ran the changed code, %d of its %d reachable lines ran, and nothing points at the patch"
            .formatted(programs, coverage.reached(), coverage.reachable());
  }
}
