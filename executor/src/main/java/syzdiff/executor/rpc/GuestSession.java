package syzdiff.executor.rpc;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import syzdiff.executor.guest.Agent;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Result.Outcome;
import syzdiff.executor.rpc.Pipeline.Pending;
import syzdiff.executor.rpc.Pipeline.Question;
import syzdiff.executor.rpc.Pipeline.Run;
import syzdiff.executor.wire.BinaryExit;
import syzdiff.executor.wire.CheckLeaks;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.Execute;
import syzdiff.executor.wire.Hello;
import syzdiff.executor.wire.ReadFile;
import syzdiff.executor.wire.Reply;
import syzdiff.executor.wire.Reply.KindCase;
import syzdiff.executor.wire.RunBinary;
import syzdiff.executor.wire.SetTunable;
import syzdiff.executor.wire.Watch;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Preemption;

/**
 * One life of one guest. Thread-safe; commands run in the order given. A method that waits throws
 * {@link IOException} when the agent refuses, stays silent or goes away.
 *
 * <p>The owner must call {@link #abort} in the end, also after {@link #closed} completes: only the
 * owner, who reads the console, knows whether the running program crashed the kernel.
 */
public final class GuestSession {
  /** A leak scan under emulation is the slowest command, at tens of seconds. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  // As in the agent's protocol.h.
  private static final int MAX_CALLS = 256;
  private static final int MAX_CODE_BYTES = 4 << 20;

  private final Hello hello;
  private final Pipeline pipeline;
  private final CompletableFuture<String> closed = new CompletableFuture<>();
  private volatile Instant lastHeard = Instant.now();
  private volatile Environment environment = Environment.DEFAULT;
  private volatile Duration patience = PATIENCE;
  private volatile Function<Preemption, OptionalLong> addresses = place -> OptionalLong.empty();
  private volatile boolean agentFailed;

  GuestSession(Hello hello, StreamObserver<Command> commands) {
    this.hello = hello;
    this.pipeline = new Pipeline(commands);
  }

  public String vmName() {
    return hello.getVmName();
  }

  /**
   * Comes first in every session. A guest that is already set up just answers.
   *
   * @throws UserException if the agent is of another version, or cannot provide the environment
   */
  public GuestInfo setUp(Environment wanted) throws IOException, InterruptedException {
    if (!hello.getAgentVersion().equals(Agent.version())) {
      throw new UserException(
          ("%s runs agent version %s, but this syz-diff needs %s. Start the guest with the agent"
                  + " of this syz-diff, and use the same release for `syz-diff runner`.")
              .formatted(vmName(), Messages.printable(hello.getAgentVersion()), Agent.version()));
    }
    environment = wanted;
    Reply reply = exchange(Command.newBuilder().setSetUp(Messages.setUp(wanted)), patience);
    if (reply.hasRefusal()) {
      throw new UserException(
          "cannot set up " + vmName() + ": " + Messages.printable(reply.getRefusal()));
    }
    return Messages.info(expect(KindCase.READY, reply).getReady());
  }

  /**
   * Queues a program behind those already sent. Its request is completed by a reply or by abort. A
   * program too large for the agent is answered at once, with none of its calls run.
   */
  public void submit(Request request) {
    Execute execute = Messages.execute(request, environment, addresses);
    if (execute.getCalls() > MAX_CALLS || execute.getCode().size() > MAX_CODE_BYTES) {
      List<CallResult> calls = Collections.nCopies(execute.getCalls(), CallResult.NOT_RUN);
      request.complete(new Result(Outcome.EXITED, calls, CallResult.NOT_RUN, Duration.ZERO));
      return;
    }
    Command command = Command.newBuilder().setExecute(execute).build();
    if (!pipeline.send(command, new Run(request))) {
      request.complete(Result.unanswered(Outcome.LOST));
    }
  }

  /** Sets what finds the place of a preemption in the running kernel. Until then none is made. */
  @Internal
  public void locateWith(Function<Preemption, OptionalLong> value) {
    addresses = value;
  }

  /** How many commands are unanswered. */
  public int inFlight() {
    return pipeline.size();
  }

  /** Replaces the coverage points that later results report as watched. */
  public void watch(long[] points) {
    Watch.Builder watch = Watch.newBuilder().addAllPoints(Longs.asList(points));
    pipeline.send(Command.newBuilder().setWatch(watch).build(), null);
  }

  /** Reads a file of at most 24 MiB. */
  public byte[] readFile(String path) throws IOException, InterruptedException {
    return data(Command.newBuilder().setReadFile(ReadFile.newBuilder().setPath(path)))
        .toByteArray();
  }

  /** Writes a setting under /proc/sys or /sys, even one that programs may only read. */
  public void setTunable(String path, String value) throws IOException, InterruptedException {
    data(Command.newBuilder().setSetTunable(SetTunable.newBuilder().setPath(path).setValue(value)));
  }

  /** Returns kmemleak's reports of the objects leaked since the last check; empty if none. */
  public String checkLeaks() throws IOException, InterruptedException {
    return data(Command.newBuilder().setCheckLeaks(CheckLeaks.getDefaultInstance())).toStringUtf8();
  }

  /** Runs a static executable as root in an empty directory, and kills it at the limit. */
  public BinaryRun runBinary(byte[] binary, Duration limit)
      throws IOException, InterruptedException {
    var run =
        RunBinary.newBuilder()
            .setBinary(ByteString.copyFrom(binary))
            .setLimitMillis(Math.toIntExact(limit.toMillis()));
    Reply reply = exchange(Command.newBuilder().setRunBinary(run), patience.plus(limit));
    BinaryExit exit = expect(KindCase.BINARY_EXIT, reply).getBinaryExit();
    return new BinaryRun(exit.getTimedOut(), exit.getStatus(), exit.getOutput().toStringUtf8());
  }

  /**
   * The last programs that the guest started, oldest first. The agent answers each before it starts
   * the next, so only the last can be unfinished. Programs still queued behind it are left out.
   */
  public List<Executed> history() {
    return pipeline.history();
  }

  /** Ends the session. The running request is CRASHED if so told; all others are LOST. */
  public void abort(boolean crashed) {
    List<Pending> unanswered = pipeline.drain();
    closed.complete("the session was ended");
    Outcome outcome = crashed ? Outcome.CRASHED : Outcome.LOST;
    for (Pending pending : unanswered) {
      if (pending instanceof Run run) {
        run.request().complete(Result.unanswered(outcome));
      }
      outcome = Outcome.LOST;
    }
  }

  public Instant lastHeard() {
    return lastHeard;
  }

  /** Completes, with the reason, when no more replies can come. */
  public CompletableFuture<String> closed() {
    return closed;
  }

  /** Whether the session ended because the agent could not run a program, and not its link. */
  @Internal
  public boolean agentFailed() {
    return agentFailed;
  }

  /** For an owner that watches the guest itself, and interrupts a wait that lasts too long. */
  @Internal
  public void waitWithoutLimit() {
    patience = Duration.ofDays(365);
  }

  void receive(Reply reply) {
    lastHeard = Instant.now();
    if (reply.hasBroken()) {
      end(Messages.printable(reply.getBroken()));
      return;
    }
    switch (pipeline.oldest()) {
      case null -> end("the guest answered a command that was never sent");
      case Question question -> {
        if (pipeline.answered()) {
          question.answer().complete(reply);
        }
      }
      case Run run -> finish(run.request(), reply);
    }
  }

  void end(String reason) {
    pipeline.stop();
    closed.complete(reason);
  }

  private void finish(Request request, Reply reply) {
    try {
      Reply checked = expect(KindCase.EXECUTION, reply);
      Result result = Messages.result(checked.getExecution(), request.program().size());
      if (pipeline.answered()) {
        request.complete(result);
      }
    } catch (IOException e) {
      agentFailed = !closed.isDone();
      end("agent failure: " + e.getMessage());
    }
  }

  private ByteString data(Command.Builder command) throws IOException, InterruptedException {
    return expect(KindCase.DATA, exchange(command, patience)).getData();
  }

  private Reply exchange(Command.Builder command, Duration limit)
      throws IOException, InterruptedException {
    var answer = new CompletableFuture<Reply>();
    pipeline.send(command.build(), new Question(answer));
    try {
      CompletableFuture.anyOf(answer, closed).get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      end("the agent did not answer within " + limit.toSeconds() + " s");
    } catch (ExecutionException e) {
      throw new AssertionError("neither future completes exceptionally", e);
    }
    if (!answer.isDone()) {
      throw new IOException(vmName() + ": " + closed.join());
    }
    return answer.join();
  }

  private static Reply expect(KindCase kind, Reply reply) throws IOException {
    if (reply.hasRefusal()) {
      throw new IOException(Messages.printable(reply.getRefusal()));
    }
    if (reply.getKindCase() != kind) {
      throw new IOException("the guest sent " + reply.getKindCase() + " in place of " + kind);
    }
    return reply;
  }
}
