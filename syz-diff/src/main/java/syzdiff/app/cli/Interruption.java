package syzdiff.app.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;

/** Lets a job end in good order on Ctrl-C or SIGTERM, and exit with the code of its verdict. */
public final class Interruption implements AutoCloseable {
  /** After this long the JVM goes down regardless, and the VMs with it. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Thread hook;

  /**
   * Until this is closed, a signal runs {@code stop} and waits for the process to {@link #exit}.
   */
  public Interruption(Runnable stop) {
    Thread job = Thread.currentThread();
    hook =
        new Thread(
            () -> {
              stop.run();
              Uninterruptibles.joinUninterruptibly(job, PATIENCE);
            },
            "interruption");
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Ends the process with this code, even if a signal has already begun to end it. */
  public static void exit(int code) {
    if (!remove(new Thread(() -> {}))) {
      Runtime.getRuntime().halt(code);
    }
    System.exit(code);
  }

  /** Returns false if the JVM is shutting down, which is the only time that it refuses. */
  private static boolean remove(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
      return true;
    } catch (IllegalStateException shuttingDown) {
      return false;
    }
  }

  @Override
  public void close() {
    remove(hook);
  }
}
