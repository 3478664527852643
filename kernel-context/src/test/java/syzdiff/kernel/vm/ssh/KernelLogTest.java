package syzdiff.kernel.vm.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real script in a local shell, with a stand-in for dmesg and no access to the sysctl. */
@Timeout(60)
class KernelLogTest {
  @TempDir Path folder;

  @Test
  void catchingUpWaitsForAllThatIsLogged() throws Exception {
    // It works for a while before it prints, and then sleeps in a read.
    String slow =
        "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; echo 'BUG: late'; read x <> fifo";
    try (KernelLog log = follow(slow)) {
      FutureTask<Boolean> caughtUp =
          new FutureTask<>(() -> {
            log.catchUp();
            return true;
          });
      Thread.ofPlatform().daemon().start(caughtUp);

      assertThat(new String(log.readNBytes(11), UTF_8)).isEqualTo("BUG: late\n\r");
      assertThat(caughtUp.get()).isTrue();
      Files.writeString(folder.resolve("fifo"), "the stand-in may end\n");
    }
  }

  @Test
  void aFollowerThatEndsIsAnError() throws IOException {
    try (KernelLog log = follow("exit 0")) {
      assertThatThrownBy(log::catchUp).hasMessageContaining("printk.devkmsg=off");
    }
  }

  private KernelLog follow(String follower) throws IOException {
    Path dmesg = folder.resolve("dmesg");
    Files.writeString(dmesg, "#!/bin/sh\n[ $1 = -C ] && exec mkfifo fifo\n" + follower + "\n");
    Files.setPosixFilePermissions(dmesg, PosixFilePermissions.fromString("rwx------"));
    String script = KernelLog.SCRIPT.replace("/proc/sys/kernel/printk_devkmsg", "sysctl");
    assertThat(script).doesNotContain("/proc/sys");
    ProcessBuilder shell = new ProcessBuilder("sh", "-c", script.replace("dmesg -", "./dmesg -"));
    return new KernelLog(shell.directory(folder.toFile()).start());
  }
}
