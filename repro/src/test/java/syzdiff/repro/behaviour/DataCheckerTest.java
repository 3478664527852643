package syzdiff.repro.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.repro.fake.Fakes.program;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.fake.FakeKernel;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;
import syzdiff.repro.lab.CallReach;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.loop.Recheck;
import syzdiff.repro.output.ReadBack;

/** The patch changes eventfd, and only reading the counter back shows what it did. */
@Timeout(120)
class DataCheckerTest {
  private static final Program PROGRAM = program("getpid", "eventfd(0x5)");

  private final Fakes fakes = new Fakes();
  private final BehaviourChecker behaviour;
  private final AtomicLong now = new AtomicLong();
  private final AtomicLong counter = new AtomicLong();
  private final AtomicBoolean crashIsOpen = new AtomicBoolean();

  DataCheckerTest() {
    fakes.clock = now::get;
    fakes.patch =
        new PatchFacts(
            Set.of(),
            Map.of(),
            (program, result) -> true,
            call ->
                call.watched().length > 0
                    ? new CallReach(List.of("changed"), true)
                    : CallReach.NONE);
    reading(fakes.base, run -> 5);
    behaviour = BehaviourChecker.start(fakes.lab(), 3, program -> {});
  }

  @AfterEach
  void stop() {
    behaviour.close();
  }

  private static void reading(FakeKernel kernel, ToLongFunction<FakeKernel.Run> value) {
    kernel.answer =
        (run, call) -> {
          String name = run.program().call(call).syscall().name();
          byte[] data = new byte[0];
          if (name.equals("read$eventfd")) {
            data =
                ByteBuffer.allocate(8)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(value.applyAsLong(run))
                    .array();
          }
          long[] watched = new long[name.equals("eventfd") ? 1 : 0];
          return new CallResult(
              CallResult.State.FINISHED,
              false,
              false,
              0,
              8,
              new int[0],
              new long[0],
              watched,
              List.of(),
              data);
        };
  }

  private DataChecker start() {
    Set<Syscall> enabled =
        Set.of(
            Fakes.TARGET.syscall("eventfd").orElseThrow(),
            Fakes.TARGET.syscall("read$eventfd").orElseThrow());
    var generator =
        new Generator(Fakes.TARGET, CallPriorities.of(Fakes.TARGET, enabled), Dictionary.EMPTY);
    return DataChecker.start(
        fakes.lab(),
        3,
        new ReadBack(Fakes.TARGET, enabled, generator),
        behaviour,
        crashIsOpen::get);
  }

  private void fuzzUntil(DataChecker checker, BooleanSupplier done) {
    Fakes.await(() -> {
      now.addAndGet(10);
      checker.offer(PROGRAM, fakes.patched.run(PROGRAM, RunOptions.FUZZ));
      return done.getAsBoolean();
    });
  }

  private List<Finding> fuzz() throws InterruptedException {
    try (DataChecker checker = start()) {
      fuzzUntil(checker, () -> checker.programs() >= 3);
      checker.finish(Duration.ofDays(1));
      assertThat(checker.unconfirmed()).isEmpty();
    }
    return fakes.findings.all();
  }

  private Recheck.Answer recheck(FakeKernel kernel) throws InterruptedException {
    return ChangeRecheck.of(fakes.only(), fakes.findings, Fakes.TARGET, kernel);
  }

  @Test
  void restsInProportionToItsWorkButNeverForMinutes() {
    assertThat(DataChecker.readyAfter(2, 100, 100)).isEqualTo(125);
    assertThat(DataChecker.readyAfter(40, 100, 100)).isEqualTo(145);
  }

  @Test
  void readsBackWhatAChangedCallSetAndNamesTheFieldWithBothValues() throws Exception {
    reading(fakes.patched, run -> run.has("eventfd") ? 0 : 5);
    fuzz();

    Finding finding = fakes.only();
    assertThat(finding.title()).isEqualTo("behaviour change in read: other data, through changed");
    assertThat(finding.kind()).isEqualTo(FindingKind.DATA_CHANGE);
    assertThat(finding.reason())
        .isEqualTo(
            "In all 9 runs over 3 boots, value of read is 0 on the patched kernel and 5 on base.");
    assertThat(finding.calls()).hasSize(2);
    assertThat(recheck(fakes.patched)).isEqualTo(Recheck.Answer.SHOWS);
    assertThat(recheck(fakes.base)).isEqualTo(Recheck.Answer.SURVIVES);
    assertThat(fuzz()).as("after a second run").containsExactly(finding);
  }

  @Test
  void bytesThatFollowThePoisonAreARegression() throws Exception {
    reading(fakes.patched, run -> run.has("eventfd") ? 5 | run.options().poison() << 8 : 5);
    fuzz();

    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(fakes.only().title()).isEqualTo("information leak in read: value, through changed");
    assertThat(recheck(fakes.patched)).isEqualTo(Recheck.Answer.SHOWS);
    assertThat(recheck(fakes.base)).isEqualTo(Recheck.Answer.SURVIVES);
  }

  @Test
  void aReadBackThatFailsIsABehaviourChange() throws Exception {
    fakes.patched.answer =
        (run, call) ->
            run.has("eventfd") && run.program().call(call).syscall().callName().equals("read")
                ? FakeKernel.fails(22)
                : fakes.base.answer.apply(run, call);
    fuzz();
    behaviour.finish(Duration.ofDays(1));

    assertThat(fakes.only().title())
        .isEqualTo("behaviour change in read: EINVAL where base gives success, through changed");
  }

  @Test
  void bytesThatOnlyVaryAreNoAccusation() throws Exception {
    reading(fakes.patched, run -> run.has("eventfd") ? counter.decrementAndGet() << 16 : 5);
    fuzz();

    assertThat(fakes.only().kind()).isEqualTo(FindingKind.INFORMATION_LEAK);
    assertThat(fakes.only().status()).isEqualTo(Status.BEHAVIOUR_CHANGE);
  }

  @Test
  void aLeakThatBaseHasTooIsNoFinding() throws Exception {
    reading(fakes.patched, run -> run.has("eventfd") ? run.options().poison() : 0);
    fakes.base.answer = fakes.patched.answer;
    assertThat(fuzz()).isEmpty();
  }

  @Test
  void aCounterIsNoiseAndReservesNoVm() throws Exception {
    reading(fakes.base, run -> counter.incrementAndGet());
    reading(fakes.patched, run -> 0);
    assertThat(fuzz()).isEmpty();
    assertThat(fakes.patched.trials).hasValue(0);
  }

  @Test
  void whatEachBootDrawsByLotIsNoise() throws Exception {
    reading(fakes.base, run -> 100 + run.boot() / 2);
    reading(fakes.patched, run -> run.has("eventfd") ? 7 : 100);
    try (DataChecker checker = start()) {
      fuzzUntil(checker, () -> fakes.base.boots() >= 2);
      checker.finish(Duration.ZERO);
    }
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void aFieldThatDiffersNowAndThenIsNoise() throws Exception {
    reading(
        fakes.patched,
        run ->
            (run.reserved() && counter.incrementAndGet() % 2 == 0) || !run.has("eventfd") ? 5 : 6);
    assertThat(fuzz()).isEmpty();
  }

  @Test
  void aDifferenceThatNeedsNoChangedCodeIsThatOfTwoBuilds() throws Exception {
    reading(fakes.patched, run -> 6);
    assertThat(fuzz()).isEmpty();
    assertThat(fakes.patched.trials).hasValue(0);
  }

  @Test
  void aProofThatKeepsCrashingIsGivenUpAndStaysOpen() {
    reading(fakes.patched, run -> run.has("eventfd") ? 0 : 5);
    fakes.patched.crashOn(Fakes.warning("victim"), "read$eventfd");
    try (DataChecker checker = start()) {
      checker.onCrash((side, crash) -> counter.incrementAndGet());
      fuzzUntil(
          checker,
          () ->
              checker.unconfirmed().stream()
                  .anyMatch(open -> open.cause() == OpenMismatch.Cause.CHECK_FAILED));
    }
    assertThat(counter.get()).isGreaterThanOrEqualTo(2);
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void nothingRunsWhileACrashIsInvestigated() {
    crashIsOpen.set(true);
    reading(fakes.patched, run -> 5);
    try (DataChecker checker = start()) {
      fuzzUntil(checker, () -> now.get() > 1000);
      assertThat(checker.programs()).isZero();
      crashIsOpen.set(false);
      fuzzUntil(checker, () -> checker.programs() > 0);
    }
  }
}
