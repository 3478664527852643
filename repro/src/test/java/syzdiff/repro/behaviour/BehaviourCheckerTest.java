package syzdiff.repro.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static syzdiff.repro.fake.FakeKernel.fails;
import static syzdiff.repro.fake.FakeKernel.returns;
import static syzdiff.repro.fake.Fakes.padded;
import static syzdiff.repro.fake.Fakes.program;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.fake.FakeKernel;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.PatchFacts;

@Timeout(120)
class BehaviourCheckerTest {
  private static final int EINVAL = 22;
  private static final int EMSGSIZE = 90;

  private final Fakes fakes = new Fakes();

  /** After an eventfd, the calls that start with this name give this answer. */
  private static BiFunction<FakeKernel.Run, Integer, CallResult> answering(
      String name, Function<FakeKernel.Run, CallResult> answer) {
    return (run, call) ->
        run.program().call(call).syscall().name().startsWith(name) && run.has("eventfd")
            ? answer.apply(run)
            : returns(0);
  }

  private BehaviourStatistics fuzz(Program... programs) throws InterruptedException {
    try (BehaviourChecker checker = BehaviourChecker.start(fakes.lab(), 3, program -> {})) {
      for (Program program : programs) {
        checker.compare(
            program,
            fakes.patched.run(program, RunOptions.FUZZ),
            fakes.base.run(program, RunOptions.FUZZ),
            true);
      }
      checker.finish(Duration.ofMinutes(1));
      return checker.statistics();
    }
  }

  @Test
  void reportsAChangedErrnoOnceForAllTheCallsThatShowIt() throws Exception {
    fakes.patch = new PatchFacts(Set.of(), Map.of(), (program, result) -> true);
    fakes.patched.answer = answering("write", run -> fails(EMSGSIZE));
    fakes.base.answer = answering("write", run -> fails(EINVAL));
    BehaviourStatistics statistics =
        fuzz(padded("eventfd", "write"), padded("eventfd", "writev"), program("write"));

    Finding finding = fakes.only();
    assertThat(finding.status()).isEqualTo(Status.BEHAVIOUR_CHANGE);
    assertThat(finding.title())
        .isEqualTo("behaviour change in write: EMSGSIZE where base gives EINVAL");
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
  }

  @Test
  void discardsWhatFuzzingLeftBehindInOneVm() throws Exception {
    fakes.patched.answer = answering("write", run -> run.reserved() ? returns(0) : fails(EINVAL));

    assertThat(fuzz(program("eventfd", "write")).flaky()).isEqualTo(1);
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void discardsThePeculiarityOfOneBoot() throws Exception {
    fakes.patch = new PatchFacts(Set.of(), Map.of(), (program, result) -> true);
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

  private static MachineReport lacking(Map<Syscall, String> calls) {
    return new MachineReport(Set.of(), Map.of(), null, calls, "", List.of());
  }
}
