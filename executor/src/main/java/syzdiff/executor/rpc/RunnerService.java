package syzdiff.executor.rpc;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.DispatchGrpc;
import syzdiff.executor.wire.Reply;

/** Accepts runners, and hands each to whoever waits for its VM. */
public final class RunnerService extends DispatchGrpc.DispatchImplBase {
  /** The inbound limit that a network server and its channels need: a frame and some slack. */
  public static final int MAX_MESSAGE_BYTES = 40 << 20;

  /** The newest session of each VM that nobody has claimed yet. Guarded by this. */
  private final Map<String, GuestSession> unclaimed = new LinkedHashMap<>();

  /** Waits until the agent of the named VM has answered its runner. */
  public GuestSession awaitSession(String vmName, Duration limit)
      throws InterruptedException, TimeoutException {
    return claim(vmName, limit);
  }

  /** Waits for a runner of any name, for guests that somebody else starts. */
  public GuestSession awaitAnySession(Duration limit)
      throws InterruptedException, TimeoutException {
    return claim(null, limit);
  }

  private synchronized GuestSession claim(@Nullable String vmName, Duration limit)
      throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      unclaimed.values().removeIf(session -> session.closed().isDone());
      for (GuestSession session : unclaimed.values()) {
        if (vmName == null || vmName.equals(session.vmName())) {
          unclaimed.remove(session.vmName());
          return session;
        }
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new TimeoutException("no agent answered within " + limit.toSeconds() + " s");
      }
      wait(Duration.ofNanos(left).toMillis() + 1);
    }
  }

  private void offer(GuestSession session) {
    GuestSession replaced;
    synchronized (this) {
      replaced = unclaimed.put(session.vmName(), session);
      notifyAll();
    }
    if (replaced != null) {
      replaced.abort(false);
    }
  }

  @Override
  public StreamObserver<Reply> join(StreamObserver<Command> commands) {
    // With a handler in place, writing to a cancelled call is ignored instead of throwing.
    ((ServerCallStreamObserver<Command>) commands).setOnCancelHandler(() -> {});
    return new StreamObserver<>() {
      private @Nullable GuestSession session;
      private boolean refused;

      @Override
      public void onNext(Reply reply) {
        if (session != null) {
          session.receive(reply);
        } else if (reply.hasHello() && !refused) {
          session = new GuestSession(reply.getHello(), commands);
          offer(session);
        } else {
          end("the runner did not say hello");
        }
      }

      @Override
      public void onError(Throwable failure) {
        end("lost the runner: " + failure.getMessage());
      }

      @Override
      public void onCompleted() {
        end("the runner left");
      }

      private void end(String reason) {
        if (session != null) {
          session.end(reason);
        } else if (!refused) {
          refused = true;
          commands.onCompleted();
        }
      }
    };
  }
}
