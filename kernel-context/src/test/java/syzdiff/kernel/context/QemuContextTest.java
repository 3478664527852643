package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** One real VM, put through a crash and the faults of its QEMU. */
@Tag("kernel")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class QemuContextTest {
  private static final Path TESTDATA = Path.of(System.getProperty("syzdiff.testdata"));
  private static final Target TARGET = Descriptions.bundled();
  private static final String TITLE = "KASAN: null-ptr-deref Read in unix_getname";

  private KernelContext context;
  private MachineReport report;

  @BeforeAll
  void boot(@TempDir Path folder) throws Exception {
    context = BuggyKernel.start(folder);
    report = context.awaitReady();
  }

  @AfterAll
  void noQemuIsLeft() {
    context.close();
    assertThat(qemus()).isEmpty();
  }

  @Test
  void theMachineCheckKnowsWhatTheKernelLacks() {
    assertThat(report.features()).contains(Feature.COVERAGE, Feature.FAULT_INJECTION);
    assertThat(report.calls().enabled()).extracting(Syscall::name).contains("futex", "socket$unix");
    assertThat(report.unsupportedCalls().values())
        .contains("the kernel has no bpf call", "the kernel has no sockets of family 10");
  }

  @Test
  void aCrashGetsItsTitleAndTheNextTrialStartsClean() throws Exception {
    try (Machine machine = context.reserve()) {
      assertThat(run(machine, "regressions/unix-getname.syz"))
          .isInstanceOfSatisfying(
              Trial.Crashed.class,
              crashed -> assertThat(crashed.crash().report().title()).isEqualTo(TITLE));
      assertThat(run(machine, "ten-calls.syz")).isInstanceOf(Trial.Survived.class);
    }
  }

  @Test
  void aCrashingCallGivesItsCoverageWhenTheKernelIsToldToCarryOn() throws Exception {
    try (Machine machine = context.reserve()) {
      List<Result> results =
          machine.runPastCrash(
              List.of(program("regressions/unix-getname.syz")),
              new RunOptions(Collect.COVERAGE, true, true));
      assertThat(results.getFirst().calls().getLast().coverage()).isNotEmpty();
      assertThat(run(machine, "ten-calls.syz")).isInstanceOf(Trial.Survived.class);
    }
  }

  @Test
  void switchingBootsGoesAwayFromTheSharedStateAndBack() throws Exception {
    try (Machine machine = context.reserve()) {
      machine.switchBoot();
      assertThat(machine.boot()).isNotZero();
      machine.switchBoot();
      assertThat(run(machine, "ten-calls.syz")).isInstanceOf(Trial.Survived.class);
      assertThat(machine.boot()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  void aKilledOrFrozenQemuFailsTheTrialAndIsReplaced(String signal) throws Exception {
    try (Machine machine = context.reserve()) {
      assertThat(run(machine, "ten-calls.syz")).isInstanceOf(Trial.Survived.class);
      for (ProcessHandle qemu : qemus()) {
        new ProcessBuilder("sh", "-c", "kill -" + signal + " " + qemu.pid()).start().waitFor();
      }
      assertThat(run(machine, "ten-calls.syz")).isInstanceOf(Trial.Failed.class);
      assertThat(run(machine, "ten-calls.syz")).isInstanceOf(Trial.Survived.class);
    }
  }

  private static Trial run(Machine machine, String file) throws Exception {
    return machine.run(List.of(program(file)), RunOptions.PLAIN, Duration.ZERO, Duration.ZERO);
  }

  private static Program program(String file) throws Exception {
    return ProgramText.parse(TARGET, Files.readString(TESTDATA.resolve(file)), Strictness.LENIENT);
  }

  private static List<ProcessHandle> qemus() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().command().orElse("").contains("qemu"))
        .toList();
  }
}
