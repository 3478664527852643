package syzdiff.fuzzer.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Comparison;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class DriverJobTest {
  private static final int ENODEV = 19;

  private static final Target TARGET =
      Descriptions.load(
          DescriptionSet.BUNDLED,
          Map.of(
              "lamp.txt",
              """
              syz_device_add$lamp(shape intptr) fd
              ioctl$device_bind(device fd, command const[1], answers ptr[in, answers])
              answers {
              \tvalues ptr[in, array[int64]]
              \tsize bytesize[values, int64]
              \trest int32[0:3]
              }
              """));

  private static final Program USE = program(0, "close(r0)");

  private final List<Program> seeds = new ArrayList<>();
  private int runs;

  private static Program program(int shape, String rest) {
    return ProgramText.parse(
        TARGET,
        "r0 = syz_device_add$lamp(%d)\nioctl$device_bind(r0, 1, &AUTO={&AUTO=[], 0, 0})\n%s"
            .formatted(shape, rest),
        Strictness.STRICT);
  }

  /** A probe that wants a chip id in a bit field, a ready bit, and an error bit that is clear. */
  private Result probe(Program program, RunOptions options) {
    runs++;
    List<NumberArg> values =
        program.call(1).find(ArrayArg.class).getFirst().elements().stream()
            .map(NumberArg.class::cast)
            .toList();
    long[][] checks = {{4, 0xfff, 0x7c3}, {3, 1, 1}, {0, 1, 0}};
    List<Comparison> trace = new ArrayList<>();
    int errno = 0;
    for (int read = 0; read < checks.length && errno == 0; read++) {
      long value = read < values.size() ? values.get(read).value() : 0x1234567 + 2L * read;
      long field = value >>> checks[read][0] & checks[read][1];
      trace.add(new Comparison(1, ProbeTrace.READ_MARK | read, value, 8, true));
      if (field != checks[read][2]) {
        trace.add(new Comparison(100 + read, checks[read][2], field, 4, true));
        errno = ENODEV;
      }
    }
    CallResult bind =
        new CallResult(
            CallResult.State.FINISHED,
            false,
            false,
            errno,
            0,
            new int[0],
            new long[0],
            new long[0],
            trace);
    return new Result(
        Result.Outcome.COMPLETED,
        List.of(CallResult.plain(CallResult.State.FINISHED, 0, 3), bind),
        CallResult.NOT_RUN,
        Duration.ZERO);
  }

  @Test
  void theUsesGetAnswersThatTheProbeAccepts() throws InterruptedException {
    new DriverJob(this::probe, List.of(USE), address -> true, seeds::add, probe -> {}).run();

    assertThat(runs).isLessThan(40);
    assertThat(seeds).hasSize(1);
    assertThat(seeds.getFirst().syscalls()).isEqualTo(USE.syscalls());
    assertThat(probe(seeds.getFirst(), RunOptions.FUZZ).calls().get(1).errno()).isZero();
  }

  @Test
  void anIdThatIsPutTogetherFromTwoReadsIsSolvedInOneStep() {
    var trace =
        new ProbeTrace(
            false,
            List.of(
                new ProbeTrace.Read(0x1111a7, List.of()),
                new ProbeTrace.Read(0x2222b9, List.of(new Comparison(1, 0x2642, 0xa7b9, 4, true)))),
            Set.of());

    assertThat(trace.assembledAt(1)).containsExactly(List.of(0x111126L, 0x222242L));
  }

  @Test
  void aDriverThatAlwaysCrashesIsGivenUp() throws InterruptedException {
    new DriverJob(
            (program, options) -> {
              runs++;
              return Result.unanswered(Result.Outcome.CRASHED);
            },
            List.of(USE),
            address -> true,
            seeds::add,
            probe -> {})
        .run();

    assertThat(runs).isLessThan(8);
    assertThat(seeds).isEmpty();
  }

  @Test
  void crashesWithOtherDevicesDoNotHoldBackOneThatWorks() {
    Throttle throttle = new Throttle(Dice.seeded(1));
    throttle.trust(DeviceCalls.probeOf(USE));
    Program other = program(1, "");
    throttle.crashed(other);

    int admitted = 0;
    for (int i = 0; i < 100; i++) {
      assertThat(throttle.admits(USE)).isTrue();
      admitted += throttle.admits(other) ? 1 : 0;
    }
    assertThat(admitted).isLessThan(10);
  }
}
