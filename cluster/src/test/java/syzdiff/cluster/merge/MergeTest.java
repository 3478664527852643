package syzdiff.cluster.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.result.Options;
import syzdiff.app.result.Reason;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.cluster.job.BaseCrash;
import syzdiff.kernel.context.Incident;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

class MergeTest {
  private static final String BUG = "KASAN: slab-use-after-free Read in pipe_read";

  @TempDir Path folder;
  private final List<Attempt> attempts = new ArrayList<>();
  private final List<BaseCrash> known = new ArrayList<>();

  private void add(SampleRun run, boolean complete) throws IOException {
    Path workdir = folder.resolve("shard-" + (attempts.size() + 1));
    run.writeTo(workdir);
    attempts.add(Attempt.read(workdir, complete));
  }

  private RunResult merge(SampleRun... runs) throws IOException {
    for (SampleRun run : runs) {
      add(run, true);
    }
    return new Merge(attempts, known, Optional.empty()).result();
  }

  @Test
  void oneShardKeepsItsResult() throws IOException {
    SampleRun run = new SampleRun().crash(BUG, Status.PATCHED_ONLY).behaviourChange("write");
    RunResult merged = merge(run);
    assertThat(merged).usingRecursiveComparison().isEqualTo(run.result());
  }

  @ParameterizedTest
  @CsvSource({
    "PATCHED_ONLY, PATCHED_ONLY, PATCHED_ONLY, REGRESSION",
    "PATCHED_ONLY, SUSPECTED, PATCHED_ONLY, REGRESSION",
    "PATCHED_ONLY, BASE_ONLY, SUSPECTED, ATTENTION",
    "PATCHED_ONLY, AFFECTS_BOTH, SUSPECTED, ATTENTION",
    "SUSPECTED, AFFECTS_BOTH, SUSPECTED, ATTENTION",
    "BASE_ONLY, AFFECTS_BOTH, AFFECTS_BOTH, CLEAN"
  })
  void twoShardsOfOneBugGiveOneFindingInEitherOrder(
      Status one, Status other, Status expected, Verdict verdict) throws IOException {
    RunResult forward = merge(new SampleRun().crash(BUG, one), new SampleRun().crash(BUG, other));
    RunResult backward = new Merge(attempts.reversed(), known, Optional.empty()).result();
    for (RunResult merged : List.of(forward, backward)) {
      assertThat(merged.findings()).extracting(Finding::status).containsExactly(expected);
      assertThat(merged.verdict()).isEqualTo(verdict);
      assertThat(merged.blame()).hasSize(verdict == Verdict.REGRESSION ? 1 : 0);
    }
  }

  @Test
  void baseWithdrawsAnAccusationUnderAnotherTitleOfTheSameBug() throws IOException {
    RunResult merged =
        merge(
            new SampleRun().crash(BUG, Status.PATCHED_ONLY),
            new SampleRun().crash("KASAN: slab-out-of-bounds Read in pipe_read", Status.BASE_ONLY));
    assertThat(merged.verdict()).isEqualTo(Verdict.ATTENTION);
    assertThat(merged.findings().getFirst().reason()).contains("survived 51 runs", "shard-2");
  }

  @Test
  void anotherBugOfBaseWithdrawsNothing() throws IOException {
    known.add(new BaseCrash(SampleRun.report("WARNING in tty_open"), "earlier"));
    RunResult merged =
        merge(
            new SampleRun().crash(BUG, Status.PATCHED_ONLY),
            new SampleRun()
                .crash("KASAN: slab-use-after-free Read in sock_poll", Status.BASE_ONLY));
    assertThat(merged.verdict()).isEqualTo(Verdict.REGRESSION);
  }

  @Test
  void aKnownBaseCrashNeverClearsABugThatBaseSurvived() throws IOException {
    known.add(new BaseCrash(SampleRun.report(BUG), "earlier"));
    RunResult merged = merge(new SampleRun().crash(BUG, Status.PATCHED_ONLY, false));
    assertThat(merged.verdict()).isEqualTo(Verdict.ATTENTION);
    assertThat(merged.findings().getFirst().reason()).contains("job earlier");
  }

  @ParameterizedTest
  @CsvSource({"false, CLEAN", "true, ATTENTION"})
  void aKnownBaseCrashExplainsASuspicionOnlyAwayFromThePatch(boolean onStack, Verdict verdict)
      throws IOException {
    known.add(new BaseCrash(SampleRun.report(BUG), "earlier"));
    RunResult merged = merge(new SampleRun().crash(BUG, Status.SUSPECTED, onStack));
    assertThat(merged.verdict()).isEqualTo(verdict);
    assertThat(merged.findings().getFirst().reason()).contains("job earlier");
  }

  @Test
  void aBuildFailureOnOneMachineIsNoAccusation() throws IOException {
    assertThat(merge(new SampleRun().buildFailure(), new SampleRun().buildFailure()).verdict())
        .isEqualTo(Verdict.REGRESSION);
    assertThat(merge(new SampleRun()).verdict()).isEqualTo(Verdict.ATTENTION);
  }

  @Test
  void coverageAddsUpByLine() throws IOException {
    RunResult same = merge(new SampleRun().reaching(1), new SampleRun().reaching(1));
    assertThat(same.verdict()).isEqualTo(Verdict.ATTENTION);
    assertThat(same.patchCoverage().reached()).isEqualTo(1);

    RunResult apart = merge(new SampleRun().reaching(4), new SampleRun().reaching());
    assertThat(apart.verdict()).isEqualTo(Verdict.CLEAN);
    assertThat(apart.reason()).contains("2 of its 4");
    assertThat(apart.stats().programs()).isEqualTo(400);
  }

  @Test
  void programsAddUp() throws IOException {
    long half = Math.ceilDiv(Options.DEFAULT_MIN_PROGRAMS, 2);
    assertThat(merge(new SampleRun().running(half)).reasons())
        .extracting(Reason::kind)
        .containsExactly(Reason.Kind.TOO_FEW_PROGRAMS);
    assertThat(merge(new SampleRun().running(half)).verdict()).isEqualTo(Verdict.CLEAN);
  }

  @Test
  void aShardsOwnDoubtSurvivesACleanShard() throws IOException {
    SetupFault gap = new SetupFault(SetupFault.Kind.MISSING_PATCH, "2/3");
    RunResult merged = merge(new SampleRun(), new SampleRun().with(gap));
    assertThat(merged.verdict()).isEqualTo(Verdict.ATTENTION);
    assertThat(merged.reason()).contains("2/3");
  }

  @Test
  void aLostAttemptCountsForItsDoubtsButNotForItsPrograms() throws IOException {
    Incident oops = new Incident(Incident.Kind.BOOT_OOPS, "WARNING in probe", 1);
    add(new SampleRun().unfinished().with(oops), false);
    assertThat(merge(new SampleRun().running(1)).reasons())
        .extracting(Reason::kind)
        .containsExactly(Reason.Kind.PATCHED_ONLY_INCIDENT, Reason.Kind.TOO_FEW_PROGRAMS);
  }

  @Test
  void aWholeTryMakesUpForOneThatWasInterruptedOrFailed() throws IOException {
    add(new SampleRun().interrupted(), false);
    add(new SampleRun().failing("The disk is full."), false);
    assertThat(merge(new SampleRun()).verdict()).isEqualTo(Verdict.CLEAN);
  }

  @Test
  void aResultWithNoEvidenceClearsNothingButItsRegressionStands() throws IOException {
    assertThat(merge(new SampleRun().released()).verdict()).isEqualTo(Verdict.ATTENTION);
    assertThat(merge(new SampleRun().released().crash(BUG, Status.PATCHED_ONLY)).verdict())
        .isEqualTo(Verdict.REGRESSION);
  }

  @ParameterizedTest
  @CsvSource({"PATCHED_ONLY, REGRESSION", "SUSPECTED, ATTENTION"})
  void silenceOnAnotherBaseExplainsNothing(Status status, Verdict verdict) throws IOException {
    known.add(new BaseCrash(SampleRun.report("no output from test machine"), "earlier"));
    RunResult merged =
        merge(new SampleRun().silence(status), new SampleRun().silence(Status.BASE_ONLY));
    assertThat(merged.verdict()).isEqualTo(verdict);
    assertThat(merged.findings()).extracting(Finding::status).containsExactly(status);
    assertThat(attempts.getLast().baseCrashes()).isEmpty();
  }

  @Test
  void aKnownBaseCrashDoesNotExplainOneWhoseProgramMayRunThePatch() throws IOException {
    known.add(new BaseCrash(SampleRun.report(BUG), "earlier"));
    assertThat(merge(new SampleRun().crash(BUG, Status.SUSPECTED).reachUnknown()).verdict())
        .isEqualTo(Verdict.ATTENTION);
  }

  @Test
  void aLostAttemptCountsForItsFindingsButNotForItsCoverage() throws IOException {
    add(new SampleRun().unfinished().reaching(1, 2, 3, 4).crash(BUG, Status.IN_PROGRESS), false);
    RunResult merged = merge(new SampleRun().reaching(1, 2));
    assertThat(merged.verdict()).isEqualTo(Verdict.ATTENTION);
    assertThat(merged.findings()).extracting(Finding::status).containsExactly(Status.SUSPECTED);
    assertThat(merged.patchCoverage().reached()).isEqualTo(2);
  }

  @Test
  void aFailedShardSpoilsAllButAProvenRegression() throws IOException {
    Optional<String> failure = Optional.of("Shard 2 failed.");
    add(new SampleRun(), true);
    assertThat(new Merge(attempts, known, failure).result().verdict()).isEqualTo(Verdict.ERROR);

    add(new SampleRun().crash(BUG, Status.PATCHED_ONLY), true);
    RunResult merged = new Merge(attempts, known, failure).result();
    assertThat(merged.verdict()).isEqualTo(Verdict.REGRESSION);
    assertThat(merged.notices()).contains("Shard 2 failed.");
  }
}
