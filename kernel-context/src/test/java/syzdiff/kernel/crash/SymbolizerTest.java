package syzdiff.kernel.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SymbolizerTest {
  @TempDir Path tree;

  @Test
  void framesGetLinesInlinedCalleesAndMarks() throws Exception {
    Files.writeString(
        Files.createDirectory(tree.resolve("init")).resolve("main.c"),
        """
        static inline int peek(volatile int *p) {
          return *p;
        }
        int victim(int *p) {
          return peek(p) + 1;
        }
        void start_kernel(void) {}
        """);
    Process gcc =
        new ProcessBuilder(
                "gcc",
                "-g",
                "-O1",
                "-fcf-protection=none",
                "-nostdlib",
                "-static",
                "-Wl,-e,start_kernel",
                "-o",
                "vmlinux",
                "init/main.c")
            .directory(tree.toFile())
            .start();
    assertThat(gcc.waitFor()).isZero();
    String console = Logs.read("composed/divide.log").replace("table_average+0x41", "victim+0x0");

    Report report =
        new Symbolizer(tree.resolve("vmlinux"))
            .symbolize(Logs.PARSER.parse(console).orElseThrow(), frame -> frame.line() == 2);

    assertThat(report.frames())
        .extracting(Frame::function, Frame::file, Frame::line, Frame::inlined, Frame::touched)
        .startsWith(
            tuple("peek", "init/main.c", 2, true, true),
            tuple("victim", "init/main.c", 5, false, false),
            tuple("do_syscall_64", null, 0, false, false));
    assertThat(report.text()).contains("peek init/main.c:2 [inline] [patched]\n");
    assertThat(report.runsThroughPatch()).isTrue();
  }

  @Test
  void withoutDebugInformationTheReportIsKept() {
    Report report = Logs.report("bug.log");
    assertThat(new Symbolizer(tree.resolve("absent")).symbolize(report, frame -> true))
        .isEqualTo(report);
  }
}
