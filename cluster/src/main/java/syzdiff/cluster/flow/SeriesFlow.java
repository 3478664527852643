package syzdiff.cluster.flow;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityOptions;
import io.temporal.api.enums.v1.TimeoutType;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.TemporalFailure;
import io.temporal.failure.TerminatedFailure;
import io.temporal.failure.TimeoutFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.State;

/** The steps of a job. However it ends, it publishes one last entry, and returns that. */
public final class SeriesFlow implements SeriesWorkflow {
  /** After this much silence a worker counts as lost. Builds can starve a machine for a while. */
  static final Duration SILENCE = Duration.ofMinutes(1);

  /** What a review may take beside fuzzing: waiting for builds, building, and bisecting. */
  private static final Duration OVERHEAD = Duration.ofHours(6);

  private static final int REVIEW_ATTEMPTS = 4;

  /** With the delay doubling up to 100 s, this outlasts a storage that is down for half an hour. */
  private static final int BOOKKEEPING_ATTEMPTS = 25;

  private final Bookkeeping books =
      Workflow.newActivityStub(
          Bookkeeping.class,
          ActivityOptions.newBuilder()
              .setStartToCloseTimeout(Duration.ofMinutes(30))
              .setHeartbeatTimeout(SILENCE)
              .setRetryOptions(
                  RetryOptions.newBuilder().setMaximumAttempts(BOOKKEEPING_ATTEMPTS).build())
              .build());

  private final List<String> complete = new ArrayList<>();
  private @Nullable String failure;
  private @Nullable String newer;
  private @Nullable CancellationScope fuzzing;

  @Override
  public Entry review(Job job, boolean again) {
    String run = Workflow.getInfo().getRunId();
    Entry running = new Entry(job, run, State.RUNNING, "", false, Workflow.currentTimeMillis());
    Entry opened = evenIfCancelled(() -> books.open(running, again));
    if (opened.state().isSettled()) {
      return opened;
    }
    CancellationScope scope = Workflow.newCancellationScope(() -> fuzz(job, run));
    fuzzing = scope;
    if (newer == null) {
      scope.run();
    }
    Bookkeeping.Ending ending = ending(job, scope.isCancelRequested());
    return evenIfCancelled(() -> conclude(running, ending));
  }

  @Override
  public void supersede(String id) {
    newer = id;
    if (fuzzing != null) {
      fuzzing.cancel();
    }
  }

  private void fuzz(Job job, String run) {
    List<String> earlier;
    try {
      earlier = books.retire(job);
    } catch (TemporalFailure e) {
      failure = "The earlier versions could not be looked up: " + explain(e);
      return;
    }
    Reviewing reviews = Workflow.newActivityStub(Reviewing.class, reviewOptions(job));
    long seed = Workflow.newRandom().nextInt(Integer.MAX_VALUE);
    List<Promise<String>> shards = new ArrayList<>();
    for (int number = 1; number <= job.shards(); number++) {
      List<String> retest = number == 1 ? earlier : List.of();
      shards.add(
          Async.function(
              reviews::fuzz, new Reviewing.Shard(job, run, number, seed + number, retest)));
    }
    for (int number = 1; number <= job.shards(); number++) {
      try {
        complete.add(shards.get(number - 1).get());
      } catch (TemporalFailure e) {
        failure = "Shard %d of %d failed: %s".formatted(number, job.shards(), explain(e));
      }
    }
  }

  private static ActivityOptions reviewOptions(Job job) {
    return ActivityOptions.newBuilder()
        .setTaskQueue(Reviewing.queue(job.queue()))
        .setStartToCloseTimeout(OVERHEAD.plusMillis(job.fuzzMillis()))
        .setHeartbeatTimeout(SILENCE)
        // A review that is stopped still stores what it has found.
        .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
        .setRetryOptions(
            RetryOptions.newBuilder()
                .setInitialInterval(Duration.ofSeconds(5))
                .setMaximumAttempts(REVIEW_ATTEMPTS)
                .build())
        .build();
  }

  private Bookkeeping.Ending ending(Job job, boolean cancelled) {
    if (complete.size() == job.shards()) {
      return new Bookkeeping.Ending(complete, null, State.ERROR);
    }
    if (newer != null) {
      return new Bookkeeping.Ending(
          complete, "A newer version took its place: job " + newer + ".", State.SUPERSEDED);
    }
    return cancelled
        ? new Bookkeeping.Ending(complete, "The job was cancelled.", State.CANCELLED)
        : new Bookkeeping.Ending(complete, requireNonNull(failure), State.ERROR);
  }

  private Entry conclude(Entry running, Bookkeeping.Ending ending) {
    Entry merged;
    try {
      merged = books.merge(running, ending);
    } catch (TemporalFailure e) {
      merged = running.ended(State.ERROR, "The results could not be merged: " + explain(e), false);
    }
    Entry last = merged.at(Workflow.currentTimeMillis());
    books.publish(last);
    return last;
  }

  private static Entry evenIfCancelled(Supplier<Entry> step) {
    AtomicReference<Entry> entry = new AtomicReference<>();
    Workflow.newDetachedCancellationScope(() -> entry.set(step.get())).run();
    return requireNonNull(entry.get());
  }

  /** The cause of a failure, without Temporal's wrapping. */
  static String explain(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof TimeoutFailure timeout) {
        return timeout.getTimeoutType() == TimeoutType.TIMEOUT_TYPE_HEARTBEAT
            ? "its worker stopped answering"
            : "it took too long";
      }
      if (cause instanceof ApplicationFailure own) {
        return own.getOriginalMessage();
      }
      if (cause instanceof TerminatedFailure) {
        return "its workflow was terminated";
      }
    }
    return String.valueOf(failure.getMessage());
  }
}
