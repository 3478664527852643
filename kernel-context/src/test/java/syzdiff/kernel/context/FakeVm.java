package syzdiff.kernel.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.ByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import syzdiff.executor.guest.Agent;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.wire.CallReport;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.DispatchGrpc;
import syzdiff.executor.wire.Execute;
import syzdiff.executor.wire.Execution;
import syzdiff.executor.wire.Hello;
import syzdiff.executor.wire.Ready;
import syzdiff.executor.wire.Reply;
import syzdiff.kernel.rpc.RpcServer;
import syzdiff.kernel.vm.Vm;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Target;

/** A VM whose guest does what a test's program tells it, through the number of its calls. */
final class FakeVm implements Vm {
  static final String OOPS_TITLE = "WARNING in lkdtm_WARNING";

  /** Only programs with these options are scripts; the machine check's just succeed. */
  static final RunOptions SCRIPTED = RunOptions.FUZZ;

  enum Boot {
    SUCCEED,
    OOPS,
    HANG,
    PRINT_FOR_EVER
  }

  enum Script {
    SUCCEED,
    OOPS,
    ANSWER_THEN_OOPS,
    FALL_SILENT,
    BREAK_VM,
    DROP_LINK,
    FLOOD,
    LEAK,
    REFUSE,
    KILL_AGENT;

    static final List<Script> BY_LENGTH = List.of(values());

    Program program(Target target) {
      Call call = new Call(target.syscall("getpid").orElseThrow(), List.of());
      return new Program(Collections.nCopies(BY_LENGTH.indexOf(this) + 1, call));
    }
  }

  final AtomicInteger boots = new AtomicInteger();
  final AtomicInteger lives = new AtomicInteger();
  final AtomicInteger scans = new AtomicInteger();

  /** How the next boots go; later ones succeed. */
  final Queue<Boot> nextBoots = new ConcurrentLinkedQueue<>();

  /** What the machine check's next programs do; later ones succeed. */
  final Queue<Script> nextProbes = new ConcurrentLinkedQueue<>();

  volatile boolean hasKmemleak = true;
  volatile boolean restoreFails;
  volatile boolean refusesToStart;
  volatile String agentVersion = Agent.version();
  volatile List<Long> watched = List.of();

  private final String name;
  private volatile RpcServer rpc;
  private volatile Life life;
  private volatile Health health = Health.RUNNING;
  private volatile Boot boot = Boot.SUCCEED;
  private boolean saved;

  FakeVm(String name) {
    this.name = name;
  }

  FakeVm joinedTo(RpcServer server) {
    rpc = server;
    return this;
  }

  @Override
  public InputStream boot() throws IOException {
    if (refusesToStart) {
      throw new IOException("QEMU did not start: invalid option");
    }
    boots.incrementAndGet();
    boot = Objects.requireNonNullElse(nextBoots.poll(), Boot.SUCCEED);
    return revive();
  }

  @Override
  public Optional<InputStream> restore() throws IOException {
    if (saved && restoreFails) {
      throw new IOException("the state is damaged");
    }
    boot = Boot.SUCCEED;
    return saved ? Optional.of(revive()) : Optional.empty();
  }

  private InputStream revive() {
    lives.incrementAndGet();
    health = Health.RUNNING;
    life = new Life();
    return life.console;
  }

  @Override
  public Optional<ByteChannel> connect() {
    switch (boot) {
      case SUCCEED -> life.join();
      case OOPS -> life.console.print(log("warning.log"));
      case HANG -> {}
      case PRINT_FOR_EVER -> life.console.talkative = true;
    }
    return Optional.empty();
  }

  @Override
  public void save() {
    saved = true;
  }

  @Override
  public boolean restoresQuickly() {
    return saved;
  }

  @Override
  public Health health() {
    return health;
  }

  @Override
  public void stop() {
    health = Health.BROKEN;
  }

  private static String log(String file) {
    try {
      return Files.readString(Path.of(System.getProperty("syzdiff.testdata"), "console", file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Console extends ByteArrayInputStream {
    volatile boolean talkative;
    private boolean paused;

    Console() {
      super(new byte[0]);
    }

    /** A talkative console has one new line each time that it has been read to its end. */
    @Override
    public synchronized int available() {
      if (talkative && super.available() == 0) {
        paused = !paused;
        if (!paused) {
          print("[    1.000000][    T1] still probing\n");
        }
      }
      return super.available();
    }

    synchronized void print(String text) {
      buf = Bytes.concat(Arrays.copyOfRange(buf, pos, count), text.getBytes(UTF_8));
      pos = 0;
      count = buf.length;
    }
  }

  private final class Life implements StreamObserver<Command> {
    final Console console = new Console();
    private final BlockingQueue<Optional<Command>> commands = new LinkedBlockingQueue<>();
    private StreamObserver<Reply> replies;
    private boolean dead;
    private boolean oopsAtExit;
    private String leaks = "";

    void join() {
      replies = DispatchGrpc.newStub(rpc.channel()).join(this);
      reply(
          Reply.newBuilder()
              .setHello(Hello.newBuilder().setVmName(name).setAgentVersion(agentVersion)));
      Thread.ofPlatform().daemon().start(this::serve);
    }

    private void serve() {
      Stream.generate(() -> Uninterruptibles.takeUninterruptibly(commands))
          .takeWhile(command -> command.isPresent() && !dead)
          .forEach(command -> obey(command.orElseThrow()));
    }

    private void obey(Command command) {
      switch (command.getKindCase()) {
        case SET_UP ->
            reply(
                Reply.newBuilder()
                    .setReady(
                        Ready.newBuilder()
                            .putFeatures("COVERAGE", "")
                            .putFeatures("LEAK_CHECK", hasKmemleak ? "" : "no kmemleak")));
        case WATCH -> watched = command.getWatch().getPointsList();
        case EXECUTE -> execute(command.getExecute());
        case CHECK_LEAKS -> {
          scans.incrementAndGet();
          reply(Reply.newBuilder().setData(ByteString.copyFromUtf8(leaks)));
        }
        default -> reply(Reply.newBuilder().setRefusal("no such file"));
      }
    }

    private void execute(Execute program) {
      boolean scripted = program.getCollect() == Execute.Collect.NEW_SIGNAL;
      Script script =
          scripted
              ? Script.BY_LENGTH.get(program.getCalls() - 1)
              : Objects.requireNonNullElse(nextProbes.poll(), Script.SUCCEED);
      switch (oopsAtExit ? Script.OOPS : script) {
        case SUCCEED -> {}
        case OOPS -> {
          dead = true;
          console.print(log("warning.log"));
        }
        case ANSWER_THEN_OOPS -> oopsAtExit = true;
        case FALL_SILENT -> dead = true;
        case BREAK_VM -> {
          health = Health.BROKEN;
          dropLink();
        }
        case REFUSE -> {
          dead = true;
          reply(Reply.newBuilder().setRefusal("cannot fork"));
        }
        case KILL_AGENT -> {
          dead = true;
          console.print(
              "[    9.000000][    T1] Kernel panic - not syncing: Attempted to kill init! exitcode=0x9\n");
        }
        case DROP_LINK -> dropLink();
        case FLOOD -> console.print("[    1.000000][    T1] nothing to see\n".repeat(100_000));
        case LEAK ->
            leaks =
                """
                unreferenced object 0xffff888003a1b000 (size 64):
                  comm "init", pid 40, jiffies 4294893000
                  backtrace (crc 0):
                    [<ffffffff81234567>] kmalloc_trace+0x2a/0x90
                    [<ffffffff81345678>] leaky_open+0x31/0x80
                """;
      }
      if (!dead) {
        CallReport call = CallReport.newBuilder().setState(CallReport.State.FINISHED).build();
        reply(
            Reply.newBuilder()
                .setExecution(
                    Execution.newBuilder()
                        .addAllCalls(Collections.nCopies(program.getCalls(), call))));
      }
    }

    private void dropLink() {
      dead = true;
      replies.onCompleted();
    }

    private void reply(Reply.Builder reply) {
      replies.onNext(reply.build());
    }

    @Override
    public void onNext(Command command) {
      commands.add(Optional.of(command));
    }

    @Override
    public void onError(Throwable failure) {
      onCompleted();
    }

    @Override
    public void onCompleted() {
      commands.add(Optional.empty());
    }
  }
}
