package syzdiff.executor.rpc;

import io.grpc.stub.StreamObserver;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Request;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.Reply;

/**
 * The commands that a guest has yet to answer, and the programs that it ran. The agent sends each
 * answer before it starts on the next command, so the oldest unanswered one is the one running.
 */
final class Pipeline {
  /** A couple of seconds of fuzzing: enough for a bug that fires after a grace period or timer. */
  private static final int HISTORY = 400;

  /** Who waits for a reply. */
  sealed interface Pending {}

  record Run(Request request) implements Pending {}

  record Question(CompletableFuture<Reply> answer) implements Pending {}

  private final StreamObserver<Command> commands;
  private final Deque<Pending> pending = new ArrayDeque<>();
  private final Deque<Executed> history = new ArrayDeque<>();
  private Instant oldestStarted = Instant.now();
  private long nextId;
  private boolean stopped;
  private boolean drained;

  Pipeline(StreamObserver<Command> commands) {
    this.commands = commands;
  }

  /** Returns false, having sent nothing, once {@link #drain} has been called. */
  synchronized boolean send(Command command, @Nullable Pending waiter) {
    if (drained) {
      return false;
    }
    if (waiter != null) {
      if (pending.isEmpty()) {
        oldestStarted = Instant.now();
      }
      pending.add(waiter);
    }
    if (!stopped) {
      commands.onNext(command);
    }
    return true;
  }

  synchronized @Nullable Pending oldest() {
    return stopped ? null : pending.peek();
  }

  /** Takes the oldest command off, unless the pipeline was stopped meanwhile. */
  synchronized boolean answered() {
    if (stopped) {
      return false;
    }
    if (pending.remove() instanceof Run run) {
      remember(run, true);
    }
    oldestStarted = Instant.now();
    return true;
  }

  /** Ends the stream. Unanswered commands stay until {@link #drain}. */
  synchronized void stop() {
    if (!stopped) {
      stopped = true;
      if (pending.peek() instanceof Run run) {
        remember(run, false);
      }
      commands.onCompleted();
    }
  }

  /** Stops, and gives up the unanswered commands, oldest first. */
  synchronized List<Pending> drain() {
    stop();
    drained = true;
    List<Pending> unanswered = List.copyOf(pending);
    pending.clear();
    return unanswered;
  }

  synchronized int size() {
    return pending.size();
  }

  synchronized List<Executed> history() {
    List<Executed> programs = new ArrayList<>(history);
    if (oldest() instanceof Run run) {
      programs.add(new Executed(nextId, run.request().program(), oldestStarted, false));
    }
    return programs;
  }

  private void remember(Run run, boolean finished) {
    if (history.size() == HISTORY) {
      history.remove();
    }
    history.add(new Executed(nextId++, run.request().program(), oldestStarted, finished));
  }
}
