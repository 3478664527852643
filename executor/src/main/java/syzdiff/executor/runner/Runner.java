package syzdiff.executor.runner;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.DispatchGrpc;
import syzdiff.executor.wire.Hello;
import syzdiff.executor.wire.Reply;

/**
 * Joins one life of one guest to a kernel context. It greets the agent with a new nonce, ignores
 * all bytes until the agent answers with it, and only then opens the gRPC stream. So it can start
 * while the guest still boots, and right after a saved state is loaded.
 */
public final class Runner implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Runner.class);

  /** A port that is just being opened or restored can drop a greeting. */
  private static final long GREETING_INTERVAL_MILLIS = 100;

  private final ByteChannel link;
  private final long nonce = ThreadLocalRandom.current().nextLong();
  private final CountDownLatch greeted = new CountDownLatch(1);
  private final CompletableFuture<String> closed = new CompletableFuture<>();
  // Unbounded, so that a frozen guest never blocks gRPC. The sender limits what is in flight.
  private final BlockingQueue<Command> commands = new LinkedBlockingQueue<>();
  private final Thread reader;
  private final Thread writer;

  private Runner(ByteChannel link, Channel channel, String vmName) {
    this.link = link;
    Thread.Builder threads = Thread.ofPlatform().daemon();
    reader = threads.name(vmName + "-from-agent").unstarted(() -> read(channel, vmName));
    writer = threads.name(vmName + "-to-agent").unstarted(this::write);
  }

  /**
   * Returns at once.
   *
   * @param link blocking, and able to read and write at the same time, as a socket channel is. The
   *     runner closes it in the end.
   */
  public static Runner start(ByteChannel link, Channel channel, String vmName) {
    var runner = new Runner(link, channel, vmName);
    runner.writer.start();
    runner.reader.start();
    return runner;
  }

  /** For an agent that was started as {@code agent stdio}. */
  public static Runner start(
      InputStream fromAgent, OutputStream toAgent, Channel channel, String vmName) {
    return start(new StreamLink(fromAgent, toAgent), channel, vmName);
  }

  /** Completes, with the reason, when the link or the stream has ended. */
  public CompletableFuture<String> closed() {
    return closed;
  }

  @Override
  public void close() {
    end("the runner was closed");
  }

  private void end(String reason) {
    if (!closed.complete(reason)) {
      return;
    }
    writer.interrupt();
    // Closing a pipe waits for a write in progress, which a frozen guest never lets finish.
    if (link instanceof StreamLink) {
      Thread.startVirtualThread(this::closeLink);
    } else {
      closeLink();
    }
  }

  private void closeLink() {
    try {
      link.close();
    } catch (IOException e) {
      log.debug("closing the link to the agent", e);
    }
  }

  private void read(Channel channel, String vmName) {
    var frames = new FrameReader(link, nonce);
    StreamObserver<Reply> replies = null;
    try {
      String version = US_ASCII.decode(frames.awaitHello().payload()).toString();
      greeted.countDown();
      replies = DispatchGrpc.newStub(channel).join(new CommandQueue());
      Hello.Builder hello = Hello.newBuilder().setVmName(vmName).setAgentVersion(version);
      replies.onNext(Reply.newBuilder().setHello(hello).build());
      while (!closed.isDone()) {
        replies.onNext(ReplyFrames.reply(frames.next()));
      }
    } catch (IOException e) {
      end(describe(e));
    } finally {
      end("the runner failed");
      if (replies != null) {
        replies.onNext(Reply.newBuilder().setBroken(closed.join()).build());
        replies.onCompleted();
      }
    }
  }

  private void write() {
    try {
      do {
        send(new Frame(Frame.HELLO, Frame.allocate(0)), 0);
      } while (!greeted.await(GREETING_INTERVAL_MILLIS, TimeUnit.MILLISECONDS));
      for (int sequence = 1; !closed.isDone(); sequence++) {
        send(CommandFrames.frame(commands.take()), sequence);
      }
    } catch (IOException e) {
      end(describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void send(Frame frame, int sequence) throws IOException {
    ByteBuffer bytes = frame.encode(sequence, nonce);
    while (bytes.hasRemaining()) {
      link.write(bytes);
    }
  }

  private static String describe(IOException failure) {
    String message = failure.getMessage();
    return message == null ? "the link to the agent failed" : message;
  }

  private final class CommandQueue implements StreamObserver<Command> {
    @Override
    public void onNext(Command command) {
      commands.add(command);
    }

    @Override
    public void onError(Throwable failure) {
      end("lost the kernel context: " + failure.getMessage());
    }

    @Override
    public void onCompleted() {
      end("the kernel context ended the session");
    }
  }
}
