package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

/** Boots one guest for all the tests of a class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneGuest {
  private KernelContext context;
  Machine machine;

  @BeforeAll
  void boot(@TempDir Path folder) throws Exception {
    context = BuggyKernel.start(folder);
    context.awaitReady();
    machine = context.reserve();
  }

  @AfterAll
  void shutDown() {
    machine.close();
    context.close();
  }

  /** Runs a program, which the guest must survive. */
  Result run(String text, RunOptions options) throws InterruptedException {
    Trial trial = machine.run(List.of(parse(text)), options, Duration.ZERO, Duration.ZERO);
    assertThat(trial).isInstanceOf(Trial.Survived.class);
    return ((Trial.Survived) trial).results().getFirst();
  }

  static Program parse(String text) {
    return ProgramText.parse(Descriptions.bundled(), text, Strictness.LENIENT);
  }
}
