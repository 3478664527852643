package syzdiff.app.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import syzdiff.app.evidence.DriverProbes;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.Retest;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.RunTimes;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.Reason;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.ResultSchema;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.result.Verdict;
import syzdiff.kernel.context.Incident;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.repro.behaviour.OpenMismatch;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Status;

class JudgementTest {
  /** A run that has earned "clean". Each test takes one thing from it. */
  private static final class Run {
    Stop stop = Stop.TIME_UP;
    String failure;
    Double limit = 600.0;
    double fuzzing = 500;
    long programs = 4000;
    long compared = 3000;
    long entries = 4000;
    PatchCoverage.State line = PatchCoverage.State.REACHED;
    List<RemovedLine> removed = List.of();
    List<SetupFault> faults = List.of();
    List<Incident> patched = List.of();
    List<Incident> base = List.of();
    List<OpenMismatch> mismatches = List.of();
    LeakScan leaks = LeakScan.NOT_BUILT;
    List<Finding> findings = List.of();

    RunEvidence evidence() {
      return new RunEvidence(
          stop,
          failure,
          "tcg",
          new RunTimes(20, fuzzing, 0, 0),
          new Exercise(programs, compared, Map.of("f", entries), removed),
          faults,
          patched,
          base,
          mismatches,
          leaks);
    }

    Judgement judge(RunEvidence evidence) {
      var file =
          new PatchCoverage.FileCoverage(
              "a.c", List.of(new PatchCoverage.LineCoverage(1, "x", line, null, null, null)));
      return Judgement.of(
          evidence,
          findings,
          new CoverageSummary(
              1,
              1,
              List.of(file),
              List.of(new PatchCoverage.FunctionCoverage("f", true, true)),
              Map.of()),
          new Options(1, limit, false, false, false, false, 0.5, 3, false, 0));
    }

    Judgement judge() {
      return judge(evidence());
    }
  }

  private final Run run = new Run();

  private void assertOpen(Reason.Kind... kinds) {
    Judgement judgement = run.judge();
    assertThat(judgement.reasons()).extracting(Reason::kind).containsExactly(kinds);
    assertThat(judgement.verdict())
        .isEqualTo(kinds.length == 0 ? Verdict.CLEAN : Verdict.ATTENTION);
  }

  private static List<Incident> incident(Incident.Kind kind, String detail, int count) {
    return List.of(new Incident(kind, detail, count));
  }

  private static List<RemovedLine> check(PatchCoverage.State state, boolean required) {
    return List.of(new RemovedLine("a.c", 7, "return -EINVAL;", state, null, required, null));
  }

  @Test
  void cleanSaysHowManyProgramsRanTheChange() {
    assertOpen();
    assertThat(run.judge().reason()).startsWith("4000 programs ran the changed code");
  }

  @Test
  void aFewProgramsClearNothing() {
    run.programs = 12;
    assertOpen(Reason.Kind.TOO_FEW_PROGRAMS);
    assertThat(run.judge().reason()).contains("12 programs");
  }

  @Test
  void aDriverThatNeverProbedIsNotClean() {
    var refused = new DriverProbes("lamp", "a fake I2C device lamp", 90, 0, "ENODEV");
    Judgement judgement = run.judge(run.evidence().withDrivers(List.of(refused)));
    assertThat(judgement.reasons())
        .extracting(Reason::kind)
        .containsExactly(Reason.Kind.DRIVER_NOT_PROBED);
    assertThat(judgement.reason()).contains("lamp", "90 tries", "ENODEV");

    var accepted = new DriverProbes("lamp", "a fake I2C device lamp2", 5, 1, "");
    RunEvidence both =
        run.evidence()
            .withDrivers(List.of(refused))
            .plus(run.evidence().withDrivers(List.of(accepted)));
    assertThat(run.judge(both).verdict()).isEqualTo(Verdict.CLEAN);
    assertThat(both.drivers()).extracting(DriverProbes::device).containsExactly(accepted.device());
  }

  @Test
  void aFindingSaysOnceThatItNeedsAFakeDevice() {
    Finding fake = needing("r0 = syz_device_add$lamp_0(0x0)\n");
    assertThat(Judgement.weighed(Judgement.weighed(fake, List.of()), List.of()).reason())
        .containsOnlyOnce("fake device");
    Finding emulated = needing("r0 = syz_device_add$qemu_lamp_0(0x0)\n");
    assertThat(Judgement.weighed(emulated, List.of())).isEqualTo(emulated);
  }

  private static Finding needing(String program) {
    return Finding.builder("WARNING in lamp_probe", 1)
        .status(Status.PATCHED_ONLY, "Only the patched kernel has it.", 2.0)
        .reproducer(new Reproducer(program, "#{}", 1, Reproducer.Standalone.NONE))
        .build();
  }

  @Test
  void baseMustHaveRunSomeOfThem() {
    run.compared = 3;
    assertOpen(Reason.Kind.TOO_FEW_PROGRAMS);
  }

  @Test
  void aHotFunctionDoesNotStandForARareOne() {
    run.entries = 2;
    assertOpen(Reason.Kind.TOO_FEW_PROGRAMS);
  }

  @Test
  void aRunTooShortToShowAHangIsNotCleanHoweverFast() {
    run.fuzzing = 40;
    assertOpen(Reason.Kind.TOO_FEW_PROGRAMS);
  }

  @Test
  void aSignalCutsARunShortOnlyIfItHadALimit() {
    run.stop = Stop.INTERRUPTED;
    assertOpen(Reason.Kind.CUT_SHORT);
    run.limit = null;
    assertOpen();
    run.programs = 12;
    assertOpen(Reason.Kind.TOO_FEW_PROGRAMS);
  }

  @ParameterizedTest
  @EnumSource(names = {"RUNNING", "FAIL_FAST", "BROKEN_KERNEL", "FAILED"})
  void aRunThatDidNotComeToItsEndIsNeverClean(Stop stop) {
    run.stop = stop;
    assertThat(run.judge().verdict()).isEqualTo(Verdict.ATTENTION);
  }

  @Test
  void baseMustTakeTheBranchOfARemovedCheck() {
    run.removed = check(PatchCoverage.State.NOT_REACHED, true);
    assertOpen(Reason.Kind.REMOVED_CHECK_NOT_TAKEN);
    run.removed = check(PatchCoverage.State.NOT_INSTRUMENTED, true);
    assertOpen(Reason.Kind.REMOVED_CHECK_NOT_TAKEN);
    run.removed = check(PatchCoverage.State.REACHED, true);
    assertOpen();
    run.removed = check(PatchCoverage.State.NOT_REACHED, false);
    assertOpen();
  }

  /** Unequal detection concerns only findings, and a patch that does not apply fails the run. */
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"UNEQUAL_DETECTION", "DOES_NOT_APPLY"})
  void aFaultOfTheSetUpStandsEvenWithNothingToFuzz(SetupFault.Kind kind) {
    run.stop = Stop.NOTHING_TO_FUZZ;
    run.faults = List.of(new SetupFault(kind, "2/3"));
    assertThat(run.judge().verdict()).isEqualTo(Verdict.ATTENTION);
  }

  @Test
  void aBaseThatCannotSeeTheBugAccusesNobody() {
    run.findings = List.of(SampleRuns.finding("KASAN in f", Status.PATCHED_ONLY));
    assertThat(run.judge().verdict()).isEqualTo(Verdict.REGRESSION);
    run.faults = List.of(new SetupFault(SetupFault.Kind.UNEQUAL_DETECTION, "base lacks KASAN"));
    assertOpen(Reason.Kind.UNEXPLAINED_CRASH);
    assertThat(run.judge().findings())
        .singleElement()
        .satisfies(finding -> {
          assertThat(finding.status()).isEqualTo(Status.SUSPECTED);
          assertThat(finding.reason()).contains("base lacks KASAN");
        });
  }

  @Test
  void aBootOopsIsExplainedOnlyByTheSameOneOnBase() {
    run.patched = incident(Incident.Kind.BOOT_OOPS, "WARNING in probe", 1);
    run.base = incident(Incident.Kind.BOOT_OOPS, "WARNING in other", 1);
    assertOpen(Reason.Kind.PATCHED_ONLY_INCIDENT);
    run.base = run.patched;
    assertOpen();
  }

  @ParameterizedTest
  @EnumSource(names = {"AGENT_FAILURE", "BOOT_STALLED", "PROBE_UNANSWERED"})
  void troubleOnThePatchedKernelAloneIsOpen(Incident.Kind kind) {
    run.patched = incident(kind, "x", 1);
    assertOpen(Reason.Kind.PATCHED_ONLY_INCIDENT);
    run.base = run.patched;
    assertOpen();
  }

  @Test
  void aVmMayBreakByChanceButNotAgainAndAgain() {
    run.patched = incident(Incident.Kind.VM_BROKE, "QEMU died", 2);
    assertOpen();
    run.patched = incident(Incident.Kind.VM_BROKE, "QEMU died", 3);
    assertOpen(Reason.Kind.PATCHED_ONLY_INCIDENT);
  }

  @Test
  void anUnconfirmedMismatchCountsOnlyInChangedCode() {
    run.mismatches = List.of(new OpenMismatch("write", false, OpenMismatch.Cause.NOT_CHECKED));
    assertOpen();
    run.mismatches = List.of(new OpenMismatch("write", true, OpenMismatch.Cause.NOT_CHECKED));
    assertOpen(Reason.Kind.UNCONFIRMED_MISMATCH);
  }

  @Test
  void kmemleakMustWorkAndMustHaveScanned() {
    run.leaks = LeakScan.OWED;
    assertOpen(Reason.Kind.UNFINISHED);
    run.leaks = LeakScan.UNAVAILABLE;
    assertOpen(Reason.Kind.MISSING_DETECTOR);
    run.leaks = LeakScan.DONE;
    assertOpen();
  }

  @Test
  void noReasonHidesAnotherAndTheMostUsefulComesFirst() {
    run.line = PatchCoverage.State.NOT_INSTRUMENTED;
    run.programs = 12;
    run.stop = Stop.INTERRUPTED;
    run.findings = List.of(SampleRuns.finding("WARNING in f", Status.SUSPECTED));
    assertOpen(
        Reason.Kind.UNEXPLAINED_CRASH,
        Reason.Kind.CUT_SHORT,
        Reason.Kind.TOO_FEW_PROGRAMS,
        Reason.Kind.NOT_INSTRUMENTED);
  }

  @Test
  void mergedRunsAddTheirWorkAndKeepEachOthersDoubts() {
    run.programs = 600;
    run.removed = check(PatchCoverage.State.NOT_REACHED, true);
    RunEvidence first = run.evidence();
    run.removed = check(PatchCoverage.State.REACHED, true);
    RunEvidence both = first.plus(run.evidence());
    assertThat(run.judge(both).verdict()).isEqualTo(Verdict.CLEAN);

    run.patched = incident(Incident.Kind.BOOT_OOPS, "WARNING in probe", 1);
    assertThat(run.judge(both.plus(run.evidence().doubts())).verdict())
        .isEqualTo(Verdict.ATTENTION);
    assertThat(run.judge(both.plus(RunEvidence.of(Stop.FAILED, "lost", List.of()))).verdict())
        .isEqualTo(Verdict.ERROR);
  }

  @Test
  void evidenceSurvivesResultJsonAndFollowsTheSchema(@TempDir Path workdir) throws IOException {
    run.removed = check(PatchCoverage.State.NOT_REACHED, true);
    run.faults = List.of(new SetupFault(SetupFault.Kind.MISSING_PATCH, "2/3"));
    run.patched = incident(Incident.Kind.BOOT_OOPS, "WARNING in probe", 1);
    run.mismatches = List.of(new OpenMismatch("write", true, OpenMismatch.Cause.NOT_CHECKED));
    RunResult result =
        SampleRuns.with(
            SampleRuns.regression(workdir).result(), run.judge().reasons(), run.evidence());

    ResultFiles.write(workdir, new RunSnapshot(result, RunDetails.NONE));

    assertThat(ResultFiles.read(workdir).result()).isEqualTo(result);
    assertThat(ResultSchema.violations(ResultFiles.json(result))).isEmpty();
  }

  @Test
  void anEarlierFindingKeepsThePatchFromBeingCleanUntilItIsFixedOrBaseHasIt() {
    for (Retest.Outcome outcome : Retest.Outcome.values()) {
      RunEvidence evidence =
          run.evidence().withRetests(List.of(new Retest("1", "WARNING in f", outcome, "why")));
      run.findings = List.of();
      assertThat(run.judge(evidence).verdict())
          .isEqualTo(outcome == Retest.Outcome.FIXED ? Verdict.CLEAN : Verdict.ATTENTION);
      run.findings = List.of(SampleRuns.finding("WARNING in f", Status.AFFECTS_BOTH));
      assertThat(run.judge(evidence).verdict()).isEqualTo(Verdict.CLEAN);
    }
  }
}
