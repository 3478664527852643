package syzdiff.kernel.vm.ssh;

import java.io.FilterInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import syzdiff.kernel.vm.Tether;

/**
 * The log of a remote kernel, as it grows. Unlike a serial port it lags behind the kernel, so a
 * program's answer can overtake its crash report. {@link #catchUp} closes that gap.
 */
final class KernelLog extends FilterInputStream {
  /**
   * Follows the log. For each line of input it waits until dmesg sleeps, which means that it has
   * printed all there is, and then prints a NUL, which dmesg never does. An earlier agent has shut
   * /dev/kmsg; the next one shuts it again, which does not affect a reader that has it open.
   * Reports of an earlier life are cleared, or they would count again.
   */
  static final String SCRIPT =
      """
      echo ratelimit 2> /dev/null > /proc/sys/kernel/printk_devkmsg
      dmesg -C || exit
      dmesg -w < /dev/null &
      asleep() {
        while read -r x x state x < /proc/$!/stat && [ $state != Z ]; do
          [ $state = S ] && return 0
        done
        return 1
      }
      while read -r x && asleep; do printf '\\0'; done
      kill $!
      """;

  private static final Duration CATCH_UP_LIMIT = Duration.ofSeconds(90);

  private final Process follower;
  private final Semaphore marks = new Semaphore(0);

  /**
   * @param follower runs {@link #SCRIPT}
   */
  KernelLog(Process follower) {
    super(follower.getInputStream());
    this.follower = follower;
    whenEnded(marks::release);
  }

  /** Waits until another thread has read all that the kernel has logged so far. */
  void catchUp() throws IOException, InterruptedException {
    marks.drainPermits();
    if (follower.isAlive()) {
      follower.getOutputStream().write('\n');
      follower.getOutputStream().flush();
      if (marks.tryAcquire(CATCH_UP_LIMIT.toSeconds(), TimeUnit.SECONDS) && follower.isAlive()) {
        return;
      }
    }
    throw new IOException(
        "`dmesg -w` does not follow the kernel's log. The machine is down, has no util-linux, or"
            + " was booted with printk.devkmsg=off");
  }

  void whenEnded(Runnable action) {
    var unused = follower.onExit().thenRun(action);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  /** A mark becomes a carriage return, which means nothing on a console. */
  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = super.read(bytes, offset, length);
    for (int i = offset; i < offset + count; i++) {
      if (bytes[i] == 0) {
        bytes[i] = '\r';
        marks.release();
      }
    }
    return count;
  }

  /** Ends the follower. What it has sent can still be read. */
  @Override
  public void close() {
    Tether.kill(follower);
  }
}
