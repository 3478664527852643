package syzdiff.executor.runner;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.Programs;
import syzdiff.executor.guest.Agent;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Result.Outcome;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.rpc.Executed;
import syzdiff.executor.rpc.GuestSession;
import syzdiff.executor.rpc.RunnerService;
import syzdiff.prog.error.UserException;

/** A real session, gRPC stream and runner, in front of a scripted agent. */
@Timeout(120)
class RunnerTest {
  private final RunnerService service = new RunnerService();
  private Server server;
  private ManagedChannel channel;
  private SocketChannel guestEnd;
  private Runner runner;
  private FakeAgent agent;

  @BeforeEach
  void connect(@TempDir Path directory) throws IOException {
    String name = InProcessServerBuilder.generateName();
    server = InProcessServerBuilder.forName(name).addService(service).build().start();
    channel = InProcessChannelBuilder.forName(name).build();
    var address = UnixDomainSocketAddress.of(directory.resolve("link"));
    try (var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address)) {
      runner = Runner.start(SocketChannel.open(address), channel, "vm-0");
      guestEnd = listener.accept();
    }
    agent = new FakeAgent(guestEnd);
  }

  @AfterEach
  void disconnect() throws IOException {
    runner.close();
    guestEnd.close();
    channel.shutdownNow();
    server.shutdownNow();
  }

  private GuestSession join(String version) throws Exception {
    agent.greet(version);
    return service.awaitSession("vm-0", Duration.ofMinutes(1));
  }

  private static Request submit(GuestSession session, String program) {
    var request = new Request(Programs.parse(program), RunOptions.FUZZ);
    session.submit(request);
    return request;
  }

  /** Answers the next command from another thread, while the test waits for that answer. */
  private void answer(int type, ByteBuffer payload) {
    Thread.startVirtualThread(() -> {
      try {
        agent.receive();
        agent.reply(type, payload);
      } catch (IOException e) {
        runner.close();
      }
    });
  }

  @Test
  void aResultComesBackAfterTheBytesOfAnEarlierLife() throws Exception {
    agent.write(new Frame(Frame.EXECUTE, FakeAgent.execution(1)).encode(1, 42).limit(41));
    GuestSession session = join(Agent.version());

    Request request = submit(session, "getpid()");
    assertThat(agent.receive().type()).isEqualTo(Frame.EXECUTE);
    agent.reply(Frame.EXECUTE, FakeAgent.execution(22));

    Result result = request.await();
    CallResult call = result.calls().getFirst();
    assertThat(result.elapsed()).isEqualTo(Duration.ofNanos(1_500_000));
    assertThat(call.errno()).isEqualTo(22);
    assertThat(call.blocked()).isTrue();
    assertThat(call.signal()).containsExactly(77);
    assertThat(call.watched()).containsExactly(0xffffffff81000010L);
    assertThat(session.inFlight()).isZero();
  }

  @Test
  void aCrashIsLaidToTheOldestUnansweredProgram() throws Exception {
    GuestSession session = join(Agent.version());
    Request done = submit(session, "getpid()");
    Request running = submit(session, "gettid()");
    Request queued = submit(session, "getuid()");
    agent.reply(Frame.EXECUTE, FakeAgent.execution(0));
    done.await();

    guestEnd.shutdownOutput();
    assertThat(session.closed().get()).contains("closed");
    session.abort(true);

    assertThat(running.await().outcome()).isEqualTo(Outcome.CRASHED);
    assertThat(queued.await().outcome()).isEqualTo(Outcome.LOST);
    assertThat(submit(session, "getpid()").await().outcome()).isEqualTo(Outcome.LOST);
    assertThat(session.history())
        .extracting(Executed::program, Executed::finished)
        .containsExactly(tuple(done.program(), true), tuple(running.program(), false));
  }

  @Test
  void aResultForAnotherNumberOfCallsEndsTheSession() throws Exception {
    GuestSession session = join(Agent.version());
    submit(session, "getpid()\ngetpid()");

    agent.reply(Frame.EXECUTE, FakeAgent.execution(0));

    assertThat(session.closed().get()).contains("1 calls of 2");
  }

  @Test
  void setUpTellsWhatIsMissingAndWhy() throws Exception {
    GuestSession session = join(Agent.version());
    ByteBuffer ready = Frame.allocate(128).putLong(0x200000);
    ready.put(US_ASCII.encode("Linux 6\n\0COVERAGE\0\0TUN\0no \033device\0"));
    answer(Frame.SET_UP, ready.flip());

    GuestInfo info = session.setUp(Environment.DEFAULT);

    assertThat(info.features()).containsExactly(Feature.COVERAGE);
    assertThat(info.missing()).containsEntry(Feature.TUN, "no ?device");
    assertThat(info.kernelVersion()).isEqualTo("Linux 6");
    assertThat(info.kaslrOffset()).isEqualTo(0x200000);
  }

  @Test
  void anAgentOfAnotherVersionIsNamed() throws Exception {
    GuestSession session = join("0ld");

    assertThatThrownBy(() -> session.setUp(Environment.DEFAULT))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("vm-0", "0ld", Agent.version());
  }

  @Test
  void aRefusalFailsOnlyItsCommand() throws Exception {
    GuestSession session = join(Agent.version());
    answer(Frame.REFUSAL, US_ASCII.encode("no such file"));

    assertThatThrownBy(() -> session.readFile("/nothing")).hasMessage("no such file");
    assertThat(session.closed()).isNotDone();
  }

  @Test
  void aProgramTooLongForTheAgentIsAnsweredWithoutIt() throws Exception {
    Result result = submit(join(Agent.version()), "getpid()\n".repeat(257)).await();

    assertThat(result.calls()).hasSize(257).containsOnly(CallResult.NOT_RUN);
  }

  @Test
  void thereIsNoSessionUntilTheAgentAnswers() {
    assertThatThrownBy(() -> service.awaitSession("vm-0", Duration.ZERO))
        .isInstanceOf(TimeoutException.class);
  }
}
