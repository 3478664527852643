package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands for one kernel say before they boot anything. */
class RunCommandTest {
  @TempDir Path folder;

  @Test
  void runNeedsProgramsOrAKnownMode() {
    assertThat(refusal("run", "-config", "c.cfg")).contains("name programs to run, or a -mode");
    assertThat(refusal("run", "-config", "c.cfg", "-mode", "smoke")).contains("smoke-test");
  }

  @Test
  void checkNamesTheProblemsOfBothConfigs() throws IOException {
    Path base = Files.writeString(folder.resolve("b.cfg"), "kernel_obj: " + folder);
    Path patched = Files.writeString(folder.resolve("n.cfg"), "kernel_ob: " + folder);

    assertThat(refusal("check", "-base", base.toString(), "-new", patched.toString()))
        .contains("vmlinux does not exist", "did you mean \"kernel_obj\"?");
  }

  @Test
  void aRunnerNeedsAWayToItsGuest() {
    assertThat(refusal("runner", "-connect", "127.0.0.1:1")).contains("-socket or a command");
  }

  private static String refusal(String... args) {
    StringWriter output = new StringWriter();
    assertThat(Main.run(new PrintWriter(output), new PrintWriter(output), args)).isEqualTo(2);
    return output.toString();
  }
}
