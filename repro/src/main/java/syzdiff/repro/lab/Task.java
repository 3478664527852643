package syzdiff.repro.lab;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Work on the other kernel, on a thread of its own that does not outlive the block. */
public final class Task<T> implements AutoCloseable {
  private final FutureTask<T> result;
  private final Thread thread;

  private Task(String name, Callable<T> work) {
    result = new FutureTask<>(work);
    thread = Thread.ofVirtual().name(name).start(result);
  }

  public static <T> Task<T> start(String name, Callable<T> work) {
    return new Task<>(name, work);
  }

  /** Waits for the result, and throws what the work threw. */
  public T join() throws InterruptedException {
    try {
      return result.get();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, InterruptedException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    }
  }

  /** Interrupts the work if it is still going, and waits until it has given up its VM. */
  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
