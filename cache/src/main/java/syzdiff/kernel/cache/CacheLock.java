package syzdiff.kernel.cache;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * An exclusive lock on a file, against other threads and other processes alike.
 *
 * <p>A flock(1) child holds it until its standard input closes, which also happens when this
 * process is killed. Java's own file locks belong to the whole process, and any thread that closes
 * the same file drops them.
 */
public final class CacheLock implements AutoCloseable {
  private static final int BUSY = 75;

  private final Process holder;

  private CacheLock(Process holder) {
    this.holder = holder;
  }

  /** Waits for the lock, after calling {@code onWait} if someone else has it. */
  public static CacheLock acquire(Path file, Runnable onWait)
      throws IOException, InterruptedException {
    Optional<CacheLock> lock = tryAcquire(file);
    if (lock.isEmpty()) {
      onWait.run();
    }
    while (lock.isEmpty()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      lock = attempt(file, 1);
    }
    return lock.get();
  }

  /** The lock, if it is free now. */
  public static Optional<CacheLock> tryAcquire(Path file) throws IOException {
    return attempt(file, 0);
  }

  private static Optional<CacheLock> attempt(Path file, int seconds) throws IOException {
    // In a session of its own, so that Ctrl-C does not free the lock while its owner winds down.
    Process holder =
        new ProcessBuilder(
                "setsid",
                "-w",
                "flock",
                "-E",
                "" + BUSY,
                "-w",
                "" + seconds,
                file.toAbsolutePath().toString(),
                "sh",
                "-c",
                "echo; read -r _")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    if (holder.getInputStream().read() >= 0) {
      return Optional.of(new CacheLock(holder));
    }
    if (holder.onExit().join().exitValue() != BUSY) {
      throw new IOException("cannot lock " + file);
    }
    return Optional.empty();
  }

  @Override
  public void close() throws IOException {
    holder.getOutputStream().close();
    holder.onExit().join();
  }
}
