package syzdiff.repro.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.repro.fake.Fakes.crash;
import static syzdiff.repro.fake.Fakes.padded;
import static syzdiff.repro.fake.Fakes.program;
import static syzdiff.repro.fake.Fakes.warning;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.executor.request.CallResult;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.repro.fake.FakeKernel;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Faults;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.lab.Recipe;

@Timeout(120)
class ReproLoopTest {
  private static final Duration GRACE = Duration.ofMinutes(1);
  private static final Report BUG = warning("victim", "caller");
  private static final Report IN_PATCH = warning("changed", "caller");
  private static final Report OTHER = warning("elsewhere", "stranger");
  private static final Report LOST =
      Report.synthetic(CrashKind.LOST_CONNECTION, "lost connection", "");
  private static final Report AGENT =
      Report.synthetic(CrashKind.AGENT_FAILURE, "agent failure", "");

  private final Fakes fakes = new Fakes();
  private final FakeKernel patched = fakes.patched;
  private final FakeKernel base = fakes.base;

  /** One run of syz-diff in the same workdir, in which fuzzing does what the test says. */
  private void run(Consumer<ReproLoop> fuzzing) throws InterruptedException {
    fakes.findings = new Findings(fakes.store);
    try (ReproLoop loop = ReproLoop.start(fakes.lab(), true)) {
      fuzzing.accept(loop);
      loop.finish(GRACE);
      assertThat(loop.busy()).isFalse();
    }
    assertThat(patched.isFree() && base.isFree()).as("both VMs are given back").isTrue();
  }

  private void hit(Side side, Report report, Program... programs) throws InterruptedException {
    run(loop -> loop.crashed(side, crash(report, programs)));
  }

  private List<String> reproducerCalls() {
    return ProgramText.callNames(fakes.only().reproducer().program());
  }

  @Test
  void accusesThePatchWithAMinimalReproducerAndFewCrashes() throws Exception {
    patched.crashOn(BUG, "pipe", "write", "read");
    hit(Side.PATCHED, BUG, padded("pipe", "write", "read"));

    Finding finding = fakes.only();
    assertThat(finding.status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(reproducerCalls()).containsExactly("pipe", "write", "read");
    assertThat(finding.patched().reproducer()).isEqualTo(new Tally(4, 4, 1));
    assertThat(finding.base().reproducer()).isEqualTo(new Tally(0, 51, 2));
    assertThat(finding.files())
        .contains("patched_report", "patched_crash_log", "repro.prog", "repro.c")
        .contains("1700000000.crash.log", "1700000000.repro.log");
    assertThat(finding.reproducer().standalone()).isEqualTo(Reproducer.Standalone.UNCONFIRMED);
    assertThat(patched.crashes).hasValueLessThan(18);
  }

  @Test
  void triesACrashThatArrivesWhileTheFirstWillNotComeBack() throws Exception {
    AtomicBoolean arrived = new AtomicBoolean();
    run(loop -> {
      patched.bug =
          run -> {
            if (!arrived.getAndSet(true)) {
              loop.crashed(Side.PATCHED, crash(BUG, padded("pipe", "read")));
              while (fakes.only().patched().crashes() < 2) {
                Thread.onSpinWait();
              }
            }
            return run.has("pipe") && run.has("read") ? BUG : null;
          };
      loop.crashed(Side.PATCHED, crash(BUG, program("getpid")));
      while (fakes.findings.all().stream().noneMatch(f -> f.patched().crashes() > 1)) {
        Thread.onSpinWait();
      }
    });

    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(reproducerCalls()).containsExactly("pipe", "read");
    assertThat(fakes.only().files()).filteredOn(name -> name.endsWith(".repro.log")).hasSize(1);
  }

  @Test
  void minimisesACrashThatComesLate() throws Exception {
    patched.late = true;
    patched.crashOn(BUG, "pipe", "read");
    hit(Side.PATCHED, BUG, padded("pipe", "read"), program("getpid"));

    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(reproducerCalls()).containsExactly("pipe", "read");
  }

  @Test
  void findsTheProgramsOfABugThatNeedsTwo() throws Exception {
    patched.bug = run -> run.has("read") && run.earlier().contains("pipe") ? BUG : null;
    List<Program> log = new ArrayList<>(Collections.nCopies(30, program("getpid")));
    log.set(3, padded("pipe"));
    log.set(29, padded("read"));
    hit(Side.PATCHED, BUG, log.toArray(Program[]::new));

    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(Recipe.of(Fakes.TARGET, fakes.only().reproducer()).programs())
        .map(program -> program.syscalls().toString())
        .containsExactly("[pipe]", "[read]");
  }

  @Test
  void clearsThePatchWhenBaseCrashesUnderAFunctionsOldName() throws Exception {
    fakes.patch =
        new PatchFacts(Set.of("changed"), Map.of("changed", "victim"), (program, result) -> true);
    patched.crashOn(IN_PATCH, "read");
    base.crashOn(BUG, "read");
    hit(Side.PATCHED, IN_PATCH, padded("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(fakes.only().otherTitles()).containsExactly(BUG.title());
  }

  @Test
  void catchesABaseThatCrashesOnlyInItsSecondBoot() throws Exception {
    patched.crashOn(BUG, "read");
    base.bug = run -> run.boot() > 1 ? BUG : null;
    hit(Side.PATCHED, BUG, program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
  }

  @ParameterizedTest
  @CsvSource({"2, 17", "900, 880"})
  void sweepsFaultNumbersOnBase(int onPatched, int onBase) throws Exception {
    patched.bug = run -> Faults.number(run.program(), 0) == onPatched ? BUG : null;
    base.bug = run -> Faults.number(run.program(), 0) == onBase ? BUG : null;
    base.answer =
        (run, call) ->
            new CallResult(
                CallResult.State.FINISHED,
                false,
                Faults.number(run.program(), call) <= onBase + 3,
                0,
                0,
                new int[0],
                new long[0],
                new long[0],
                List.of());
    hit(Side.PATCHED, BUG, program("pipe() (fail_nth: " + onPatched + ")"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
  }

  @Test
  void clearsThePatchWhenACloseVariantCrashesBase() throws Exception {
    fakes.mutation = (dice, program) -> program.concat(program("close"));
    patched.crashOn(BUG, "read");
    base.crashOn(BUG, "read", "close");
    hit(Side.PATCHED, BUG, program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
  }

  @Test
  void neverCountsAFailedVmAsASurvival() throws Exception {
    patched.crashOn(BUG, "read");
    base.breaks = () -> base.trials.get() > 3;
    hit(Side.PATCHED, BUG, program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().reason()).contains("the base VM kept failing (QEMU was killed)");
  }

  @Test
  void carriesOnPastAVmThatFailsNowAndThen() throws Exception {
    patched.crashOn(BUG, "read");
    patched.breaks = () -> patched.trials.get() % 3 == 0;
    base.breaks = () -> base.trials.get() % 2 == 0;
    hit(Side.PATCHED, BUG, padded("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(fakes.only().base().reproducer().runs()).isEqualTo(51);
  }

  @Test
  void anotherCrashOnBaseNeitherClearsNorAccuses() throws Exception {
    patched.crashOn(BUG, "read");
    base.crashOn(OTHER, "read");
    hit(Side.PATCHED, BUG, program("read"));

    assertThat(fakes.finding(BUG).status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.finding(BUG).reason()).contains(OTHER.title());
  }

  @Test
  void suspectsACrashThatDoesNotComeBack() throws Exception {
    hit(Side.PATCHED, BUG, program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().reason()).contains("base ran 1000 programs", "not reproduced");
  }

  @Test
  void withdrawsAnAccusationWhenBaseShowsTheBugLater() throws Exception {
    patched.crashOn(BUG, "read");
    hit(Side.PATCHED, BUG, program("read"));
    hit(Side.BASE, BUG, program("write"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(fakes.only().files()).contains("base_report");
  }

  @Test
  void aSharedTitleDoesNotClearACrashInChangedCode() throws Exception {
    patched.crashOn(IN_PATCH, "read");
    hit(Side.BASE, IN_PATCH, program("write"));
    assertThat(fakes.only().status()).isEqualTo(Status.BASE_ONLY);
    hit(Side.PATCHED, IN_PATCH, program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().base().reproducer()).isEqualTo(new Tally(0, 51, 2));
  }

  @Test
  void aSharedTitleDoesNotClearAProgramThatRanChangedCodeBeforeItCrashed() throws Exception {
    fakes.patch = new PatchFacts(Set.of(), Map.of(), (program, result) -> true);
    patched.crashOn(BUG, "pipe", "read");
    hit(Side.BASE, BUG, program("write"));
    hit(Side.PATCHED, BUG, program("pipe", "read"));

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
  }

  @Test
  void spendsNoReproductionOnASharedCrashAwayFromThePatch() throws Exception {
    patched.crashOn(BUG, "read");
    hit(Side.BASE, BUG, program("write"));
    hit(Side.PATCHED, BUG, padded("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(patched.crashes).hasValue(1);
  }

  @Test
  void filesAVerdictUnderTheTitleThatTheReproducerGives() throws Exception {
    patched.crashOn(OTHER, "read");
    hit(Side.PATCHED, BUG, program("read"));

    assertThat(fakes.only().title()).isEqualTo(OTHER.title());
    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(fakes.only().otherTitles()).containsExactly(BUG.title());
  }

  @Test
  void aBugOfBothKernelsInTheLogDoesNotClearAnotherCrash() throws Exception {
    patched.crashOn(OTHER, "write");
    base.crashOn(OTHER, "write");
    hit(Side.PATCHED, BUG, program("write"), program("read"));

    assertThat(fakes.finding(OTHER).status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(fakes.finding(BUG).status()).isEqualTo(Status.SUSPECTED);
  }

  @Test
  void aMergedTitleComesBackWhenTheAccusationIsWithdrawn() throws Exception {
    patched.crashOn(OTHER, "read");
    CountDownLatch merged = new CountDownLatch(1);
    fakes.findings.addListener(finding -> {
      if (finding.otherTitles().contains(BUG.title())) {
        merged.countDown();
      }
    });
    try (ReproLoop loop = ReproLoop.start(fakes.lab(), true)) {
      loop.crashed(Side.PATCHED, crash(BUG, program("read")));
      merged.await();
      loop.crashed(Side.BASE, crash(OTHER, program("write")));
      loop.finish(GRACE);
    }

    assertThat(fakes.finding(OTHER).status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(fakes.finding(BUG).status()).isEqualTo(Status.SUSPECTED);
  }

  @Test
  void settlesALostConnectionByReplayingItsProgramsOnBase() throws Exception {
    base.crashOn(LOST, "close");
    hit(Side.PATCHED, LOST, program("close"), program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
  }

  @Test
  void aFailureOfTheAgentIsSuspectedWhetherOrNotItRepeats() throws Exception {
    hit(Side.BASE, AGENT, program("write"));
    assertThat(fakes.findings.all()).isEmpty();

    hit(Side.PATCHED, AGENT, program("read"));
    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().kind()).isEqualTo(FindingKind.AGENT_FAILURE);

    patched.crashOn(AGENT, "read");
    hit(Side.PATCHED, AGENT, program("read"));
    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().base().reproducer().runs()).isEqualTo(51);
  }

  @Test
  void aFailureOfTheAgentIsNoFindingIfTheSameProgramsGiveItOnBase() throws Exception {
    base.crashOn(AGENT, "close");
    hit(Side.PATCHED, AGENT, program("close"), program("read"));

    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void anotherCrashOfBaseDoesNotExplainAFailureOfTheAgent() throws Exception {
    base.crashOn(OTHER, "read");
    hit(Side.PATCHED, AGENT, program("read"));

    assertThat(fakes.finding(AGENT).status()).isEqualTo(Status.SUSPECTED);
  }

  @ParameterizedTest
  @EnumSource(names = {"LOST_CONNECTION", "NO_OUTPUT"})
  void aLostBaseDoesNotClearALostPatchedKernel(CrashKind kind) throws Exception {
    Report lost = Report.synthetic(kind, "gone", "");
    hit(Side.BASE, lost, program("write"));
    hit(Side.PATCHED, lost, program("read"));
    hit(Side.BASE, lost, program("write"));

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().kind()).isEqualTo(FindingKind.LOST_MACHINE);
    assertThat(fakes.only().base().crashes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"close, read", "read, close"})
  void eachLostConnectionNeedsItsOwnCrashOfBase(String first, String second) throws Exception {
    base.crashOn(LOST, "close");
    run(loop -> {
      loop.crashed(Side.PATCHED, crash(LOST, program(first)));
      Fakes.await(() -> !loop.busy());
      loop.crashed(Side.PATCHED, crash(LOST, program(second)));
    });
    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);

    run(loop -> {});
    assertThat(fakes.only().status()).as("in a later run").isEqualTo(Status.SUSPECTED);
  }

  @Test
  void lostConnectionsThatBaseAllShowsAffectBoth() throws Exception {
    base.crashOn(LOST, "close");
    run(loop -> {
      for (String other : List.of("read", "write", "pipe")) {
        loop.crashed(Side.PATCHED, crash(LOST, program(other, "close")));
      }
    });

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(fakes.only().base().crashes()).isPositive();
  }

  @Test
  void aSharedStackDoesNotClearACrashInChangedCodeThatDoesNotComeBack() throws Exception {
    hit(Side.BASE, IN_PATCH, program("write"));
    hit(Side.PATCHED, IN_PATCH, program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
  }

  @Test
  void aSharedTitleDoesNotClearACrashWhoseProgramNobodyHasLookedAt() throws Exception {
    hit(Side.BASE, BUG, program("write"));
    try (Machine unused = patched.reserve();
        ReproLoop loop = ReproLoop.start(fakes.lab(), true)) {
      loop.crashed(Side.PATCHED, crash(BUG, program("read")));
    }

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBugOfBaseDoesNotHideALaterCrashOfItsTitleThatRunsThePatch(boolean baseReproduces)
      throws Exception {
    patched.sharesVm = true;
    fakes.patch =
        new PatchFacts(
            Set.of(),
            Map.of(),
            (program, result) -> program.syscalls().toString().contains("pipe"));
    patched.bug = run -> run.has("pipe", "read") || run.has("write") ? BUG : null;
    base.bug = run -> baseReproduces && run.has("write") ? BUG : null;
    run(loop -> {
      loop.crashed(baseReproduces ? Side.PATCHED : Side.BASE, crash(BUG, program("write")));
      loop.crashed(Side.PATCHED, crash(BUG, program("write")));
      Fakes.await(
          () -> fakes.findings.all().stream().anyMatch(f -> f.status() == Status.AFFECTS_BOTH));
      loop.crashed(Side.PATCHED, crash(BUG, program("pipe", "read")));
      loop.crashed(Side.PATCHED, crash(BUG, program("write")));
    });

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(reproducerCalls()).containsExactly("pipe", "read");
  }

  @Test
  void aBugOfBaseInChangedCodeCostsNoBootAndNoSearchHoweverOftenItComes() throws Exception {
    patched.sharesVm = true;
    patched.crashOn(IN_PATCH, "read");
    base.crashOn(IN_PATCH, "read");
    run(loop -> {
      for (int i = 0; i < 100; i++) {
        loop.crashed(Side.PATCHED, crash(IN_PATCH, program("close(" + i + ")", "read")));
      }
    });

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
    assertThat(patched.trials.get() + base.boots()).isZero();
    assertThat(base.trials).hasValueLessThan(6);
  }

  @Test
  void theEarlierProgramsOfACrashInChangedCodeCanClearIt() throws Exception {
    base.bug = run -> run.has("read") && run.earlier().contains("pipe") ? IN_PATCH : null;
    hit(Side.PATCHED, IN_PATCH, program("pipe"), program("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
  }

  @Test
  void thePatchedVmGoesBackToFuzzingWhileBaseBoots() throws Exception {
    patched.crashOn(BUG, "read");
    base.booting = () -> Fakes.await(patched::isFree);
    hit(Side.PATCHED, BUG, padded("read"));

    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(fakes.only().base().reproducer()).isEqualTo(new Tally(0, 51, 2));
  }

  @Test
  void aLaterRunDecidesWhatAnEarlierOneLeftOpen() throws Exception {
    patched.crashOn(BUG, "read");
    try (ReproLoop loop = ReproLoop.start(fakes.lab(), false)) {
      loop.crashed(Side.PATCHED, crash(BUG, padded("read")));
      loop.finish(GRACE);
    }
    assertThat(fakes.only().reason()).contains("turns reproduction off");
    assertThat(patched.trials).hasValue(0);

    run(loop -> {});
    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(fakes.only().patched().exposure().programs()).isEqualTo(2000);
  }

  @Test
  void closingLeavesNothingInProgress() throws Exception {
    try (Machine unused = base.reserve();
        ReproLoop loop = ReproLoop.start(fakes.lab(), true)) {
      loop.crashed(Side.PATCHED, crash(BUG, program("read")));
    }

    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
    assertThat(fakes.only().reason()).contains("the run ended");
  }

  @Test
  void showsThatAFixWorks() throws Exception {
    base.crashOn(BUG, "read");
    try (ReproLoop loop = ReproLoop.start(fakes.lab(), true)) {
      assertThat(loop.checkKnown(List.of(program("write")))).isEqualTo(KnownResult.CRASHES_NEITHER);
      assertThat(loop.checkKnown(List.of(program("read")))).isEqualTo(KnownResult.FIXED);
    }

    assertThat(fakes.only().status()).isEqualTo(Status.BASE_ONLY);
    assertThat(fakes.only().reason()).contains("base in 4 of 4 runs", "patched kernel in 0 of 51");
  }

  @Test
  void showsThatAFixDoesNotWork() throws Exception {
    base.crashOn(BUG, "read");
    patched.crashOn(BUG, "read");
    try (ReproLoop loop = ReproLoop.start(fakes.lab(), true)) {
      assertThat(loop.checkKnown(List.of(program("read")))).isEqualTo(KnownResult.CRASHES_PATCHED);
      loop.finish(GRACE);
    }

    assertThat(fakes.only().status()).isEqualTo(Status.AFFECTS_BOTH);
  }

  @Test
  void rechecksAFindingOnAThirdKernel() throws Exception {
    patched.crashOn(BUG, "read");
    hit(Side.PATCHED, BUG, program("read"));
    FakeKernel third = new FakeKernel();
    Callable<Recheck.Answer> recheck =
        () -> Recheck.of(fakes.only(), fakes.findings, Fakes.TARGET, third, Map.of());

    assertThat(recheck.call()).isEqualTo(Recheck.Answer.SURVIVES);
    third.crashOn(BUG, "read");
    assertThat(recheck.call()).isEqualTo(Recheck.Answer.SHOWS);
    third.crashOn(OTHER, "read");
    assertThat(recheck.call()).isEqualTo(Recheck.Answer.UNKNOWN);
    third.breaks = () -> true;
    assertThat(recheck.call()).isEqualTo(Recheck.Answer.UNKNOWN);
  }
}
