package syzdiff.kernel.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.config.BuildOptions;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class CallSupportTest {
  private static final Target TARGET = Descriptions.bundled();
  private static final GuestInfo INFO = new GuestInfo(Map.of(), "", 0);

  private int programs;
  private ToIntFunction<Call> packetErrno = call -> 97;

  @Test
  void eachLackGivesItsReason() throws InterruptedException {
    Map<String, String> reasons = new HashMap<>();
    CallSupport.unsupported(TARGET, INFO, "", new ProbeAnswers(), this::kernel)
        .forEach((call, reason) -> reasons.put(call.name(), reason));

    assertThat(reasons)
        .containsEntry("eventfd2", "the kernel has no eventfd2 call")
        .containsEntry("socket$packet", "the kernel has no sockets of family 17")
        .containsEntry(
            "socket$inet_mptcp", "the kernel has no sockets of family 2 and protocol 262")
        .containsValue("the guest has no /dev/ptmx")
        .doesNotContainKeys("futex", "socket$unix", "exit");
  }

  @Test
  void aProbeThatGetsNoAnswerDisablesNothing() throws InterruptedException {
    ProgramExecutor crashing = (program, options) -> Result.unanswered(Result.Outcome.CRASHED);

    assertThat(CallSupport.unsupported(TARGET, INFO, "", new ProbeAnswers(), crashing).keySet())
        .allMatch(Syscall::isPseudo);
    assertThat(survey(crashing).unanswered()).contains(call("socket$packet"), call("futex"));
  }

  @Test
  void aKernelThatAlwaysCrashesIsNotAskedForEver() throws InterruptedException {
    survey((program, options) -> {
      programs++;
      return Result.unanswered(Result.Outcome.CRASHED);
    });

    assertThat(programs).isBetween(1, 10);
  }

  @Test
  void aProbeThatEndsItsProgramLeavesOnlyItselfUnknown() throws InterruptedException {
    CallSupport.Survey found =
        survey((program, options) -> {
          List<CallResult> calls = new ArrayList<>(kernel(program, options).calls());
          boolean ended = false;
          for (int i = 0; i < calls.size(); i++) {
            ended |= program.calls().get(i).syscall().name().equals("eventfd2");
            calls.set(i, ended ? CallResult.NOT_RUN : calls.get(i));
          }
          return new Result(Result.Outcome.TIMED_OUT, calls, CallResult.NOT_RUN, Duration.ZERO);
        });

    assertThat(found.unanswered()).containsExactly(call("eventfd2"));
    assertThat(found.unsupported())
        .containsKey(call("socket$packet"))
        .doesNotContainKey(call("eventfd2"));
  }

  @Test
  void aLackThatIsNotSeenTwiceIsUnknown() throws InterruptedException {
    Set<List<Long>> asked = new HashSet<>();
    packetErrno = call -> asked.add(List.of(number(call, 1), number(call, 2))) ? 97 : 0;

    CallSupport.Survey found = survey(this::kernel);

    assertThat(found.unanswered()).contains(call("socket$packet"));
    assertThat(found.unsupported()).doesNotContainKey(call("socket$packet"));
  }

  @Test
  void runningOutOfDescriptorsIsNoSignOfSupport() throws InterruptedException {
    packetErrno = call -> 24;

    assertThat(survey(this::kernel).unanswered()).contains(call("socket$packet"));
  }

  @Test
  void savedAnswersNeedNoGuest(@TempDir Path folder) throws InterruptedException {
    ProbeAnswers first = new ProbeAnswers();
    var expected = CallSupport.unsupported(TARGET, INFO, "", first, this::kernel);
    first.save(folder.resolve("facts"));
    ProbeAnswers second = new ProbeAnswers();
    second.load(folder.resolve("facts"));
    programs = 0;

    assertThat(CallSupport.unsupported(TARGET, INFO, "", second, this::kernel)).isEqualTo(expected);
    assertThat(programs).isZero();
  }

  @Test
  void kasanFromAnOldCompilerHasABlindSpot() {
    assertThat(Detectors.missing(new BuildOptions(Map.of("KASAN", "y"))))
        .anyMatch(phrase -> phrase.contains("memcpy"))
        .contains("KCSAN (data races)");
    assertThat(
            Detectors.missing(
                new BuildOptions(Map.of("KASAN", "y", "CC_HAS_KASAN_MEMINTRINSIC_PREFIX", "y"))))
        .noneMatch(phrase -> phrase.contains("KASAN"));
  }

  private static CallSupport.Survey survey(ProgramExecutor guest) throws InterruptedException {
    return CallSupport.survey(TARGET, INFO, "nodev tmpfs", new ProbeAnswers(), guest);
  }

  private static Syscall call(String name) {
    return TARGET.syscall(name).orElseThrow();
  }

  private Result kernel(Program program, RunOptions options) {
    assertThat(options.fresh()).as("asks for new namespaces").isFalse();
    programs++;
    List<CallResult> calls =
        program.calls().stream()
            .map(call -> CallResult.plain(CallResult.State.FINISHED, errno(call), -1))
            .toList();
    return new Result(Result.Outcome.COMPLETED, calls, CallResult.NOT_RUN, Duration.ZERO);
  }

  private static long number(Call call, int position) {
    return ((NumberArg) call.args().get(position)).value();
  }

  private int errno(Call call) {
    long first = number(call, 0);
    return switch (call.syscall().name()) {
      case "eventfd2" -> 38;
      case "futex" -> first == -1 ? 38 : 14;
      case "socket" ->
          first == 17
              ? packetErrno.applyAsInt(call)
              : number(call, 2) == 262 && number(call, 1) != 3 ? 93 : 0;
      case "faccessat" ->
          call.find(DataArg.class).stream().anyMatch(path -> path.text().equals("/dev/ptmx"))
              ? 2
              : 0;
      case "exit" -> throw new AssertionError("exit must not be probed");
      default -> 22;
    };
  }
}
