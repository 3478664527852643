package syzdiff.repro.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static syzdiff.repro.behaviour.OpenMismatch.Cause.CHECK_FAILED;
import static syzdiff.repro.behaviour.OpenMismatch.Cause.NOT_CHECKED;
import static syzdiff.repro.fake.FakeKernel.fails;
import static syzdiff.repro.fake.FakeKernel.returns;
import static syzdiff.repro.fake.Fakes.padded;
import static syzdiff.repro.fake.Fakes.program;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.fake.FakeKernel;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.ChangeTitles;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.CallReach;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.loop.Recheck;

@Timeout(120)
class BehaviourCheckerTest {
  private static final int EINVAL = 22;
  private static final int EMSGSIZE = 90;

  private final Fakes fakes = new Fakes();
  private final List<Side> crashedSides = new CopyOnWriteArrayList<>();
  private final AtomicInteger now = new AtomicInteger();
  private List<OpenMismatch> open;
  private volatile String function = "changed";

  BehaviourCheckerTest() {
    reaching(true);
    fakes.clock = now::get;
  }

  private void reaching(boolean reaches) {
    fakes.patch =
        new PatchFacts(
            Set.of(),
            Map.of(),
            (program, result) -> reaches,
            call -> reaches ? new CallReach(List.of(function), true) : CallReach.NONE);
  }

  @Test
  void theSamePairThroughAnotherFunctionIsAnotherFinding() throws Exception {
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    fuzz(program("eventfd", "write"));
    function = "other";
    fuzz(program("eventfd", "write"));

    assertThat(fakes.findings.all())
        .map(finding -> ChangeTitles.names(finding.title()))
        .containsExactlyInAnyOrder(List.of("write", "changed"), List.of("write", "other"));
  }

  @Test
  void oneExampleOfADroppedCheckStandsForWhatFailsBehindIt() throws Exception {
    fakes.base.answer = answering("write", run -> fails(run.has("getuid") ? 1 : EINVAL));
    fakes.patched.answer =
        answering("write", run -> run.has("getpid") ? fails(EMSGSIZE) : returns(8));
    fuzz(program("eventfd", "write"), program("eventfd", "getpid", "write"));
    BehaviourStatistics later =
        fuzz(program("eventfd", "getuid", "write"), program("eventfd", "getpid", "write"));

    assertThat(fakes.only().kind()).isEqualTo(FindingKind.NEWLY_ACCEPTED);
    assertThat(fakes.only().otherTitles()).isEmpty();
    assertThat(later.confirmed()).isZero();
    assertThat(open).isEmpty();
  }

  @Test
  void aNewIoctlIsNoFindingButAnotherErrnoForAnUnknownOneIs() throws Exception {
    int enotty = 25;
    fakes.base.answer = answering("ioctl", run -> fails(enotty));
    fakes.patched.answer =
        answering("ioctl", run -> run.has("getpid") ? fails(EINVAL) : returns(0));
    fuzz(program("eventfd", "getpid", "ioctl"), program("eventfd", "ioctl"));
    assertThat(fakes.findings.all()).isEmpty();
    assertThat(open).isEmpty();

    fuzz(program("eventfd", "getpid", "ioctl"));
    assertThat(fakes.only().kind()).isEqualTo(FindingKind.BEHAVIOUR_CHANGE);
  }

  @Test
  void aThirdKernelAnswersLikeOneOfTheTwoOrIsUnknown() throws Exception {
    fakes.patched.answer = answering("write", run -> fails(EMSGSIZE));
    fuzz(program("eventfd", "write"));
    FakeKernel neither = new FakeKernel();
    neither.answer = answering("write", run -> fails(EINVAL));

    assertThat(List.of(fakes.patched, fakes.base, neither))
        .map(kernel -> ChangeRecheck.of(fakes.only(), fakes.findings, Fakes.TARGET, kernel))
        .containsExactly(Recheck.Answer.SHOWS, Recheck.Answer.SURVIVES, Recheck.Answer.UNKNOWN);
  }

  private BehaviourChecker start() {
    BehaviourChecker checker = BehaviourChecker.start(fakes.lab(), 3, program -> {});
    checker.onCrash((side, crash) -> crashedSides.add(side));
    return checker;
  }

  private void compare(BehaviourChecker checker, Program program, boolean reachedPatch) {
    checker.compare(
        program,
        fakes.patched.run(program, RunOptions.FUZZ),
        fakes.base.run(program, RunOptions.FUZZ),
        reachedPatch);
  }

  /** After an eventfd, the calls that start with this name give this answer. */
  private static BiFunction<FakeKernel.Run, Integer, CallResult> answering(
      String name, Function<FakeKernel.Run, CallResult> answer) {
    return (run, call) ->
        run.program().call(call).syscall().name().startsWith(name) && run.has("eventfd")
            ? answer.apply(run)
            : returns(0);
  }

  private BehaviourStatistics fuzz(Program... programs) throws InterruptedException {
    try (BehaviourChecker checker = start()) {
      for (Program program : programs) {
        compare(checker, program, true);
      }
      checker.finish(Duration.ofDays(1));
      open = checker.unconfirmed();
      return checker.statistics();
    }
  }

  @Test
  void reportsAChangedErrnoOnceForAllTheCallsThatShowIt() throws Exception {
    fakes.patched.answer = answering("write", run -> fails(EMSGSIZE));
    fakes.base.answer = answering("write", run -> fails(EINVAL));
    BehaviourStatistics statistics =
        fuzz(padded("eventfd", "write"), padded("eventfd", "writev"), program("write"));

    Finding finding = fakes.only();
    assertThat(finding.status()).isEqualTo(Status.BEHAVIOUR_CHANGE);
    assertThat(finding.title())
        .isEqualTo("behaviour change in write: EMSGSIZE where base gives EINVAL, through changed");
    assertThat(finding.otherTitles()).singleElement().asString().contains("writev");
    assertThat(finding.calls())
        .map(CallRow::patched, CallRow::base, CallRow::differs)
        .containsExactly(tuple("success", "success", false), tuple("EMSGSIZE", "EINVAL", true));
    assertThat(finding.patched().reproducer()).isEqualTo(new Tally(6, 6, 2));
    assertThat(statistics.text())
        .contains("programs compared: 3", "confirmed: 2", "write\t2\t1\tEINVAL, EMSGSIZE, success");
  }

  @Test
  void reportsAChangedCountAndACallThatNoLongerReturns() throws Exception {
    fakes.patched.answer = answering("read", run -> returns(4));
    fakes.base.answer = answering("read", run -> returns(8));
    fuzz(program("eventfd", "read"));
    fakes.patched.answer =
        answering("read", run -> CallResult.plain(CallResult.State.UNFINISHED, 0, 0));
    fuzz(program("eventfd", "read"));

    assertThat(fakes.findings.all())
        .map(finding -> finding.calls().getLast())
        .map(CallRow::patched, CallRow::base)
        .containsExactlyInAnyOrder(
            tuple("returns 4", "returns 8"), tuple("no return", "returns 8"));
  }

  @Test
  void discardsAMismatchThatARerunDoesNotRepeat() throws Exception {
    AtomicInteger runs = new AtomicInteger();
    fakes.patched.answer =
        answering("write", run -> runs.incrementAndGet() == 4 ? returns(0) : fails(EINVAL));

    assertThat(fuzz(program("eventfd", "write")).flaky()).isEqualTo(1);
    assertThat(fakes.findings.all()).isEmpty();
    assertThat(open).isEmpty();
    assertThat(fakes.patched.trials).as("no VM is reserved for it").hasValue(0);
  }

  @Test
  void discardsWhatFuzzingLeftBehindInOneVm() throws Exception {
    fakes.patched.answer = answering("write", run -> run.reserved() ? returns(0) : fails(EINVAL));

    assertThat(fuzz(program("eventfd", "write")).flaky()).isEqualTo(1);
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void discardsThePeculiarityOfOneBoot() throws Exception {
    fakes.patched.answer = answering("read", run -> returns(100 + run.boot()));

    assertThat(fuzz(program("eventfd", "read")).flaky()).isEqualTo(1);
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void doesNotCompareIdsOrWhatFollowsAFaultOrARace() throws Exception {
    fakes.patched.answer = (run, call) -> run.has("getpid") ? returns(77) : fails(EINVAL);
    BehaviourStatistics statistics =
        fuzz(
            program("getpid"),
            program("pipe() (fail_nth: 1)", "read"),
            program("pipe() (async)", "read"));

    assertThat(statistics.programs()).isEqualTo(3);
    assertThat(statistics.mismatching()).isZero();
  }

  @Test
  void reportsCallsThatOnlyOneKernelSupports() {
    Syscall read = Fakes.TARGET.syscall("read").orElseThrow();
    Syscall pipe = Fakes.TARGET.syscall("pipe").orElseThrow();
    try (BehaviourChecker checker = BehaviourChecker.start(fakes.lab(), 3, program -> {})) {
      checker.compareSupport(
          lacking(Map.of(read, "ENOSYS", pipe, "ENOSYS")), lacking(Map.of(pipe, "ENOSYS")));
    }

    assertThat(fakes.only().title()).contains("only base supports");
    assertThat(fakes.only().calls())
        .containsExactly(new CallRow("read", "ENOSYS", "supported", true));
  }

  @Test
  void aProbeWithNoAnswerIsNeitherSupportNorLack() {
    Syscall read = Fakes.TARGET.syscall("read").orElseThrow();
    MachineReport lacks = lacking(Map.of(read, "ENOSYS"));
    MachineReport silent =
        new MachineReport(Set.of(), Map.of(), null, Map.of(), "", List.of(), Set.of(read));
    try (BehaviourChecker checker = start()) {
      checker.compareSupport(silent, lacks);
      checker.compareSupport(lacks, silent);
      assertThat(fakes.findings.all()).isEmpty();

      checker.compareSupport(lacking(Map.of()), lacks);
      assertThat(fakes.findings.all()).as("a new interface").isEmpty();

      checker.compareSupport(lacks, lacking(Map.of()));
      checker.compareSupport(silent, lacks);
      assertThat(fakes.only().kind()).isEqualTo(FindingKind.SUPPORT_CHANGE);

      checker.compareSupport(lacks, lacks);
      assertThat(fakes.findings.all()).isEmpty();
    }
  }

  @Test
  void aLaterRunAddsCallsToAFindingWhateverItsReasonSays() throws Exception {
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    fuzz(program("eventfd", "write"));
    fakes.findings.update(
        fakes.only().id(), f -> f.status(Status.BEHAVIOUR_CHANGE, "Other words.", 1.0));
    fuzz(program("eventfd", "writev"));

    assertThat(fakes.only().kind()).isEqualTo(FindingKind.BEHAVIOUR_CHANGE);
    assertThat(fakes.only().otherTitles()).singleElement().asString().contains("writev");
    assertThat(open).isEmpty();
  }

  @Test
  void keepsTheWholeProgramIfTheMinimalOneLeansOnEarlierRuns() throws Exception {
    fakes.patched.answer =
        (run, call) ->
            run.program().call(call).syscall().name().equals("write")
                    && (!run.reserved() || run.has("eventfd"))
                ? fails(EINVAL)
                : returns(0);
    fuzz(program("eventfd", "write"));

    assertThat(fakes.only().calls()).hasSize(2);
  }

  @Test
  void aMismatchThatTheRunHadNoTimeForStaysOpen() throws Exception {
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    try (Machine unused = fakes.base.reserve();
        BehaviourChecker checker = start()) {
      compare(checker, program("eventfd", "write"), true);
      Fakes.await(() -> fakes.patched.trials.get() > 0);
      assertThat(checker.unconfirmed()).containsExactly(openWrite(true, NOT_CHECKED));
      now.set(7);
      checker.finish(Duration.ZERO);

      assertThat(checker.unconfirmed()).containsExactly(openWrite(true, NOT_CHECKED));
      assertThat(checker.secondsSpent()).isEqualTo(7);
    }
  }

  @Test
  void aCrashDuringTheCheckIsHandedOnAndIsNotFlakiness() throws Exception {
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    fakes.patched.crashOn(Fakes.warning("victim"), "write");

    assertThat(fuzz(program("eventfd", "write")).flaky()).isZero();
    assertThat(crashedSides).containsOnly(Side.PATCHED);
    assertThat(open).containsExactly(openWrite(true, CHECK_FAILED));
  }

  @ParameterizedTest
  @EnumSource(names = {"LOST", "CRASHED"})
  void rerunsWithNoAnswerAreNotFlakiness(Result.Outcome outcome) throws Exception {
    AtomicInteger runs = new AtomicInteger();
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    fakes.base.fuzzingOutcome =
        () -> runs.getAndIncrement() == 0 ? Result.Outcome.COMPLETED : outcome;

    assertThat(fuzz(program("eventfd", "write")).flaky()).isZero();
    assertThat(open).containsExactly(openWrite(true, CHECK_FAILED));
  }

  @Test
  void aCheckThatFailsOnceIsDoneAgain() throws Exception {
    fakes.patched.answer = answering("write", run -> run.reserved() ? returns(0) : fails(EINVAL));
    fakes.base.breaks = () -> fakes.base.trials.get() <= 4;

    assertThat(fuzz(program("eventfd", "write")).flaky()).isEqualTo(1);
    assertThat(open).isEmpty();
  }

  @Test
  void fuzzingNeverWaitsForABootOverAMismatchAwayFromThePatch() throws Exception {
    reaching(false);
    fakes.patched.sharesVm = true;
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    try (BehaviourChecker checker = start()) {
      compare(checker, program("eventfd", "write"), true);
      Fakes.await(() -> checker.unconfirmed().equals(List.of(openWrite(false, NOT_CHECKED))));
      // Another one away from the patch is taken only once that check has ended by itself.
      fakes.base.answer = answering("read", run -> run.reserved() ? returns(0) : fails(EINVAL));
      Fakes.await(() -> {
        now.incrementAndGet();
        compare(checker, program("eventfd", "read"), false);
        return checker.statistics().flaky() > 0;
      });
    }

    assertThat(fakes.patched.boots() + fakes.base.boots()).isZero();
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void spareVmsConfirmAMismatchAwayFromThePatchOverFiveBoots() {
    reaching(false);
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    try (BehaviourChecker checker = start()) {
      now.set(100);
      compare(checker, program("eventfd", "write"), false);
      Fakes.await(() -> checker.unconfirmed().isEmpty());
    }

    assertThat(fakes.only().patched().reproducer()).isEqualTo(new Tally(15, 15, 5));
  }

  @Test
  void aMismatchAwayFromThePatchGetsNoGrace() throws Exception {
    reaching(false);
    fakes.patched.answer = answering("write", run -> fails(EINVAL));
    try (BehaviourChecker checker = start()) {
      compare(checker, program("eventfd", "write"), false);
      checker.finish(Duration.ofDays(1));

      assertThat(checker.unconfirmed()).containsExactly(openWrite(false, NOT_CHECKED));
    }
    assertThat(fakes.patched.trials).hasValue(0);
  }

  private static OpenMismatch openWrite(boolean inChangedCode, OpenMismatch.Cause cause) {
    return new OpenMismatch(
        "behaviour change in write: EINVAL where base gives success"
            + (inChangedCode ? ", through changed" : ""),
        inChangedCode,
        cause);
  }

  private static MachineReport lacking(Map<Syscall, String> calls) {
    return new MachineReport(Set.of(), Map.of(), null, calls, "", List.of());
  }
}
