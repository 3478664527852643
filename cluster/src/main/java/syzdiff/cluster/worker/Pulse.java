package syzdiff.cluster.worker;

import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCanceledException;
import io.temporal.client.ActivityCompletionException;
import io.temporal.client.ActivityNotExistsException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Sends an activity's heartbeats from a thread of its own, so that no slow step can delay them. */
final class Pulse implements AutoCloseable {
  private static final Duration BEAT = Duration.ofMillis(500);

  private final ActivityExecutionContext context = Activity.getExecutionContext();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().daemon().name("pulse").factory());
  private final Future<?> beating;
  private volatile String progress;
  private volatile @Nullable ActivityCompletionException recall;

  Pulse(String progress) {
    this.progress = progress;
    beating = timer.scheduleWithFixedDelay(this::beat, 0, BEAT.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Does a whole activity. */
  static <T> T during(String progress, Callable<T> work) {
    try (Pulse unused = new Pulse(progress)) {
      return work.call();
    } catch (Exception e) {
      throw Activity.wrap(e);
    }
  }

  /** Sets what {@code status} shows. */
  void report(String text) {
    progress = text;
  }

  /** Present once the server has cancelled the activity, or has given it up for lost. */
  Optional<ActivityCompletionException> recall() {
    return Optional.ofNullable(recall);
  }

  private void beat() {
    try {
      context.heartbeat(progress);
    } catch (ActivityCanceledException | ActivityNotExistsException e) {
      recall = e;
    } catch (ActivityCompletionException e) {
      // The server is out of reach, or the worker is stopping: the next beat may get through.
      LoggerFactory.getLogger(Pulse.class).debug("a heartbeat was lost", e);
    }
  }

  @Override
  public void close() {
    beating.cancel(false);
    timer.shutdown();
  }
}
