package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.ResultSchema;
import syzdiff.kernel.build.KernelSource;
import syzdiff.kernel.vm.Executables;

/**
 * What follows a finding, on real kernels, from a workdir that the released version wrote
 * elsewhere.
 */
@Tag("kernel")
class AfterFindingTest {
  private static final String TITLE = "KASAN: null-ptr-deref Read in unix_getname";

  @TempDir Path folder;
  private Path earlier;

  @BeforeEach
  void moveTheWorkdirHere() throws Exception {
    earlier = folder.resolve("earlier");
    Path released = Invocation.TESTDATA.resolve("released/workdir");
    try (Stream<Path> files = Files.walk(released)) {
      for (Path file : files.toList()) {
        Files.copy(file, earlier.resolve(released.relativize(file)));
      }
    }
    KernelConfigs.write(earlier.resolve("kernels"), "patched", "\"vm\": {}", "unix-getname.patch");
  }

  @Test
  void rerunShowsTheCrashAgain() {
    Invocation run = Invocation.of("rerun", earlier);
    assertThat(run.exitCode()).as(run.toString()).isEqualTo(3);
    assertThat(run.out()).contains("crash: " + TITLE);
  }

  @Test
  void gdbStopsAtTheCrashingLineOfThePatchedSource() throws Exception {
    assumeTrue(Executables.find("gdb").isPresent() && Executables.find("busybox").isPresent());
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process guest =
        start(
            java,
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "debug",
            earlier.toString());
    Process gdb = null;
    try {
      readUntil(guest, "guest# ");
      gdb = start("gdb", "-nx", "-q", "-x", earlier.resolve("patched.gdb").toString());
      readUntil(gdb, "The guest is running");
      type(guest, "./repro\n");
      assertThat(readUntil(gdb, "(gdb) ")).contains("af_unix.c:", "addr->len");
      type(gdb, "list unix_getname,+30\ndetach\nquit\n");
      assertThat(readUntil(gdb, "detached")).contains("if (!peer && !addr)");
      readUntil(guest, "guest# ");
      type(guest, "exit\n");
      assertThat(guest.waitFor()).isZero();
    } finally {
      Stream.of(guest, gdb).filter(Objects::nonNull).forEach(Process::destroyForcibly);
    }
  }

  @Test
  void sinceTellsABugThatIsStillThereFromOneThatIsGone() throws IOException {
    assertThat(review("unix-getname.patch").out()).contains("still there: " + TITLE);
    assertThat(review("timerfd-clean.patch").out()).contains("fixed: " + TITLE);
    assertThat(ResultSchema.violations(Files.readString(folder.resolve("new/result.json"))))
        .isEmpty();
  }

  private Invocation review(String patch) {
    return Invocation.of(
        "review",
        "-src",
        KernelSource.debian().path(),
        "-kconfig",
        Invocation.regression("kernel.config"),
        "-patch",
        Invocation.regression(patch),
        "-since",
        earlier,
        "-workdir",
        folder.resolve("new"),
        "-time",
        "1s",
        "-cpus",
        "1",
        "-vms",
        "1",
        "-enable-syscalls",
        "timerfd_*,close");
  }

  private static Process start(String... command) throws IOException {
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  private static void type(Process process, String text) throws IOException {
    process.getOutputStream().write(text.getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Polls, so that it can give up at a deadline. */
  private static String readUntil(Process process, String wanted) throws Exception {
    StringBuilder text = new StringBuilder();
    InputStream in = process.getInputStream();
    Instant deadline = Instant.now().plus(Duration.ofMinutes(5));
    while (text.indexOf(wanted) < 0) {
      boolean hopeful = process.isAlive() && Instant.now().isBefore(deadline);
      if (in.available() > 0) {
        text.append((char) in.read());
      } else {
        assertThat(hopeful).as("no \"%s\" in:%n%s", wanted, text).isTrue();
        Thread.sleep(20);
      }
    }
    return text.toString();
  }
}
