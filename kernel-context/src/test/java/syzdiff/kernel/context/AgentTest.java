package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.executor.request.CallResult.State.FINISHED;
import static syzdiff.executor.request.CallResult.State.NOT_RUN;
import static syzdiff.executor.request.CallResult.State.UNFINISHED;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.executor.csource.CReproducer;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Sandbox;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.ReproOptions;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

/** The C agent in a real guest. It is tested here because this module can boot one. */
@Tag("kernel")
class AgentTest extends OneGuest {
  private static final Path TESTDATA = Path.of(System.getProperty("syzdiff.testdata"));
  private static final RunOptions FRESH = RunOptions.PLAIN.withFresh(true);
  private static final int ENOENT = 2;
  private static final int ENOMEM = 12;
  private static final String PIPE =
      "pipe(&(0x7f0000000000)={<r0=>0xffffffffffffffff, <r1=>0xffffffffffffffff})\n";
  private static final String READ = "read(r0, &(0x7f0000000080)=\"\"/8, 0x8)\n";
  private static final String WRITE = "write(r1, &(0x7f0000000040)='ab', 0x2)\n";

  @Test
  void eachCallHasItsResultCoverageAndComparisons() throws Exception {
    Result covered = run(PIPE + WRITE + READ, RunOptions.PLAIN.withCollect(Collect.COVERAGE));
    Result compared = run(PIPE + WRITE, RunOptions.PLAIN.withCollect(Collect.COMPARISONS));

    assertThat(covered.calls()).extracting(CallResult::value).containsExactly(0L, 2L, 2L);
    assertThat(covered.calls()).allSatisfy(call -> assertThat(call.coverage()).isNotEmpty());
    assertThat(compared.calls().getLast().comparisons()).anyMatch(seen -> seen.second() == 2);
  }

  @Test
  void aBlockedCallIsLeftBehindAndMayFinishLater() throws Exception {
    Result result = run(PIPE + READ + WRITE + "r0 = eventfd(0x0)\n" + READ, RunOptions.PLAIN);

    assertThat(result.outcome()).isEqualTo(Result.Outcome.COMPLETED);
    assertThat(result.calls())
        .extracting(CallResult::blocked)
        .containsExactly(false, true, false, false, true);
    assertThat(result.calls())
        .extracting(CallResult::state)
        .containsExactly(FINISHED, FINISHED, FINISHED, FINISHED, UNFINISHED);
  }

  @Test
  void withoutThreadsABlockedCallEndsTheProgram() throws Exception {
    Result result = run(PIPE + READ + WRITE, RunOptions.PLAIN.withThreaded(false));

    assertThat(result.outcome()).isEqualTo(Result.Outcome.TIMED_OUT);
    assertThat(result.calls()).extracting(CallResult::state).endsWith(UNFINISHED, NOT_RUN);
  }

  @Test
  void aFaultIsReportedOnlyIfItWasReached() throws Exception {
    Result result = run("eventfd(0x0) (fail_nth: 1)\neventfd(0x0) (fail_nth: 99)", FRESH);

    assertThat(result.calls()).extracting(CallResult::faultInjected).containsExactly(true, false);
    assertThat(result.calls()).extracting(CallResult::errno).containsExactly(ENOMEM, 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exit_group(0x0)",
        "kill(0xffffffffffffffff, 0x9)\nkill(0x1, 0x9)\nkill(0x0, 0x13)",
        "close_range(0x0, 0xffffffff, 0x0)",
        "munmap(&(0x7f0000000000/0x2000)=nil, 0x2000)\n" + PIPE + WRITE,
        "munmap(&(0x7f0000000000/0x2000)=nil, 0x5fff00000000)",
        "mkdir(&(0x7f0000000000)='./d\\x00', 0x0)\nchdir(&(0x7f0000000000)='./d\\x00')",
        "mkdir(&(0x7f0000000000)='./d\\x00', 0x0)\nchmod(&(0x7f0000000000)='.\\x00', 0x0)",
        "mkdir(&(0x7f0000000000)='./d\\x00', 0x0)\neventfd(0x0) (async, rerun: 300)"
      })
  void theNextProgramFindsNoTraceOfThisOne(String program) throws Exception {
    for (RunOptions options : List.of(RunOptions.FUZZ, FRESH)) {
      run(program, options);
      List<CallResult> next =
          run("eventfd(0x0)\nrmdir(&(0x7f0000000000)='./d\\x00')\n" + PIPE + WRITE, options)
              .calls();

      assertThat(next).extracting(CallResult::errno).containsExactly(0, ENOENT, 0, 0);
      assertThat(next.getFirst().value()).isEqualTo(3);
    }
  }

  @Test
  void aSettingIsFoundByItsPatternAndPutBack() throws Exception {
    Target target =
        Descriptions.load(
            DescriptionSet.BUNDLED,
            Map.of(
                "glob.txt",
                "openat$glob(at const[0], path ptr[in, glob[\"/*\"]], flags int32) fd\n"));
    String open = "r0 = openat$glob(0x0, &AUTO='/nowhere/*:/proc/sys/**/pipe-max-s*\\x00', 0x%d)\n";
    String read = open.formatted(0) + "read(r0, &AUTO=\"\"/64, 0x40)\n";
    String write = open.formatted(1) + "write(r0, &AUTO='8192', 0x4)\n";
    List<Program> programs =
        Stream.of(write + read, read)
            .map(text -> ProgramText.parse(target, text, Strictness.LENIENT))
            .toList();

    Trial trial = machine.run(programs, RunOptions.PLAIN, Duration.ZERO, Duration.ZERO);

    assertThat(((Trial.Survived) trial).results())
        .extracting(result -> result.calls().getLast().value())
        .containsExactly((long) "8192\n".length(), (long) "1048576\n".length());
  }

  @Test
  void aCompiledReproducerCrashesTheKernel() throws Exception {
    Program program = parse(Files.readString(TESTDATA.resolve("regressions/unix-getname.syz")));
    var options = new ReproOptions(true, false, Sandbox.NAMESPACE);
    byte[] binary = CReproducer.compile(CReproducer.source(program, options, Environment.DEFAULT));

    assertThat(machine.runBinary(binary, Duration.ofMinutes(1)))
        .isInstanceOfSatisfying(
            Trial.Crashed.class,
            crashed -> assertThat(crashed.crash().report().title()).endsWith("in unix_getname"));
  }
}
