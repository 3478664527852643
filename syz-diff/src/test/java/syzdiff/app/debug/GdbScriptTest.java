package syzdiff.app.debug;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import syzdiff.kernel.crash.CrashSite;
import syzdiff.repro.finding.StackFrame;

class GdbScriptTest {
  private static final List<StackFrame> FRAMES =
      List.of(
          new StackFrame("helper", "lib/x.h", 3, true, false),
          new StackFrame("f", "fs/a.c", 12, false, true));

  @Test
  void aTrapStopsAtItsLineAndADetectorInTheFrameThatCalledIt() {
    assertThat(GdbScript.stops(new CrashSite("f", false), FRAMES, true))
        .containsExactly("break fs/a.c:12");
    assertThat(GdbScript.stops(new CrashSite("f", true), FRAMES, true))
        .containsSubsequence("break show_stack", "frame function f");
  }

  @Test
  void theOtherKernelStopsAtTheFunction() {
    assertThat(GdbScript.stops(new CrashSite("f", true), FRAMES, false)).endsWith("break f");
  }

  @Test
  void aFrameCannotAddACommand() {
    List<StackFrame> odd = List.of(new StackFrame("f", "a.c\nquit\n", 1, false, false));
    assertThat(GdbScript.stops(new CrashSite("f", false), odd, true)).containsExactly("break f");
  }

  @Test
  void sourcesComeFromTheKernelsOwnCopy() {
    assertThat(
            GdbScript.of(
                    Path.of("/k/vmlinux"),
                    Optional.of(Path.of("/work/tree")),
                    Path.of("/k/my source"),
                    Path.of("/s"),
                    List.of())
                .lines())
        .containsSubsequence(
            "set substitute-path \"/work/tree\" \"/k/my source\"", "target remote /s", "continue");
  }
}
