package syzdiff.kernel.context;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.rpc.BinaryRun;
import syzdiff.executor.rpc.GuestSession;
import syzdiff.executor.rpc.RunnerService;
import syzdiff.executor.runner.Runner;
import syzdiff.kernel.console.ConsoleMonitor;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.vm.Vm;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.PreemptionPoints;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;

/**
 * One life of a guest, from a boot or a restore until it is lost or discarded. One thread uses it.
 * Every method that waits also watches the console, and throws if the guest is lost meanwhile.
 */
final class Guest {
  private static final Logger log = LoggerFactory.getLogger(Guest.class);

  /** The watchdog ends each wait, by a clock that allows for a slow or paused host. */
  private static final Duration NO_LIMIT = Duration.ofDays(365);

  /** A leak scan under emulation takes tens of seconds. */
  private static final Duration SCAN_LIMIT = Duration.ofMinutes(3);

  /** A kernel that died with a lock held never answers, so this is all the time that is wasted. */
  private static final Duration PAST_CRASH_LIMIT = Duration.ofSeconds(6);

  /** Enough to hide the round trip, and few enough that the fuzzer's next choice is soon run. */
  private static final int MIN_DEPTH = 3;

  private final String name;
  private final Vm vm;
  private final Wiring wiring;
  private final Watchdog watchdog;
  private final LongAdder programs;
  private final Semaphore results = new Semaphore(0);
  private final CompletableFuture<Runner> runner = new CompletableFuture<>();
  private final CompletableFuture<GuestSession> session = new CompletableFuture<>();
  private @Nullable GuestInfo info;
  private long @Nullable [] watched;
  private boolean used;

  @FunctionalInterface
  private interface Check {
    void run() throws GuestLost, InterruptedException;
  }

  /**
   * @param programs counts the programs that the guest answers
   */
  Guest(String name, Vm vm, InputStream console, Wiring wiring, LongAdder programs) {
    this.name = name;
    this.vm = vm;
    this.wiring = wiring;
    this.programs = programs;
    Consumer<String> echo = wiring.debug() ? this::echo : line -> {};
    ConsoleMonitor monitor = new ConsoleMonitor(console, wiring.crashes().parser(), echo);
    this.watchdog = new Watchdog(vm, monitor, wiring.crashes(), wiring.patience());
  }

  /** Waits for the agent and sets it up. */
  void join(Duration limit) throws GuestLost, InterruptedException {
    GuestSession joined =
        supervise(
            () -> {
              vm.connect()
                  .ifPresent(
                      link -> runner.complete(Runner.start(link, wiring.rpc().channel(), name)));
              RunnerService service = wiring.rpc().service();
              session.complete(
                  wiring.anyRunner()
                      ? service.awaitAnySession(NO_LIMIT)
                      : service.awaitSession(name, NO_LIMIT));
              return session.join();
            },
            () -> watchdog.checkStart(limit));
    joined.waitWithoutLimit();
    watchdog.attach(joined);
    info = supervise(() -> joined.setUp(wiring.environment()), () -> watchdog.checkStart(limit));
    joined.locateWith(this::locate);
  }

  private OptionalLong locate(Preemption place) {
    return PreemptionPoints.locate(KernelBinary.open(wiring.vmlinux()), place).stream()
        .map(address -> address + info().kaslrOffset())
        .findFirst();
  }

  GuestInfo info() {
    return requireNonNull(info);
  }

  /** Whether anything has run in this life. */
  boolean used() {
    return used;
  }

  boolean hasRoom() {
    return session.join().inFlight() < Math.max(MIN_DEPTH, wiring.environment().procs());
  }

  boolean busy() {
    return session.join().inFlight() > 0;
  }

  /** Sends a request, which gets a result whatever happens to the guest. */
  void submit(Request request) {
    used = true;
    long[] wanted = requireNonNull(wiring.watched().get());
    if (!Arrays.equals(wanted, watched)) {
      session.join().watch(wanted);
    }
    watched = wanted;
    request.whenDone(result -> {
      if (result.answered() && !request.program().isEmpty()) {
        programs.increment();
      }
      results.release();
    });
    try {
      session.join().submit(request);
    } catch (RuntimeException e) {
      log.error("{}: cannot send a program", name, e);
      request.complete(Result.unanswered(Result.Outcome.LOST));
    }
  }

  /** Waits for a result, or for a moment. */
  void pause() throws GuestLost, InterruptedException {
    if (results.tryAcquire(Watchdog.TICK.toNanos(), TimeUnit.NANOSECONDS)) {
      results.drainPermits();
    }
    watch();
  }

  /** Looks after the guest without waiting. */
  void watch() throws GuestLost, InterruptedException {
    watchdog.checkIfDue();
  }

  /** Waits for all results, and then reads the console to its end. */
  void drain() throws GuestLost, InterruptedException {
    while (busy()) {
      pause();
    }
    readConsole();
  }

  void readConsole() throws GuestLost, InterruptedException {
    watchdog.check(wiring.patience().silence());
  }

  /**
   * Proves that the kernel is well after all that has run. An empty program in a fresh process ends
   * the last one's, so crashes at exit happen before its answer, and by then their reports have
   * begun.
   */
  void settle() throws GuestLost, InterruptedException {
    submit(new Request(Program.EMPTY, RunOptions.PLAIN.withFresh(true)));
    drain();
    if (vm.consoleLags()) {
      supervise(
          () -> {
            vm.awaitConsole();
            return true;
          },
          wiring.patience().silence());
      readConsole();
    }
  }

  /** Where the kernel has kmemleak, a leak ends the guest as a crash does. */
  void checkLeaks() throws GuestLost, InterruptedException {
    if (info().has(Feature.LEAK_CHECK)) {
      String leaks = supervise(() -> session.join().checkLeaks(), SCAN_LIMIT);
      Optional<Report> report = wiring.crashes().reportIn(leaks);
      if (report.isPresent()) {
        throw watchdog.found(report.get());
      }
    }
  }

  BinaryRun runBinary(byte[] binary, Duration limit, BooleanSupplier cancelled)
      throws GuestLost, InterruptedException {
    used = true;
    Duration silence = limit.plus(wiring.patience().silence());
    return supervise(
        () -> session.join().runBinary(binary, limit),
        () -> {
          watchdog.check(silence);
          if (cancelled.getAsBoolean()) {
            throw new CancellationException("the binary is no longer wanted");
          }
        });
  }

  /** Changes those of the settings that the kernel has. */
  void tune(Map<String, String> tunables) throws GuestLost, InterruptedException {
    used = true;
    for (Map.Entry<String, String> each : tunables.entrySet()) {
      supervise(
          () -> {
            try {
              session.join().setTunable(each.getKey(), each.getValue());
            } catch (IOException e) {
              log.trace("{}: {}", name, e.getMessage());
            }
            return true;
          },
          wiring.patience().silence());
    }
  }

  /** As {@link Machine#runPastCrash}. The guest must be discarded afterwards. */
  List<Result> runPastCrash(List<Program> programs, RunOptions options)
      throws GuestLost, InterruptedException {
    tune(Tunables.OUTLIVE_CRASHES);
    List<Result> answers = new ArrayList<>();
    for (Program program : programs) {
      Request request = new Request(program, options);
      BlockingQueue<Result> answer = new ArrayBlockingQueue<>(1);
      request.whenDone(answer::add);
      submit(request);
      Result result = answer.poll(PAST_CRASH_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
      if (result == null || !result.answered()) {
        break;
      }
      answers.add(result);
    }
    return answers;
  }

  /** The file's bytes; none if the guest cannot read it. */
  byte[] readFile(String path) throws GuestLost, InterruptedException {
    return supervise(
        () -> {
          try {
            return session.join().readFile(path);
          } catch (IOException e) {
            return new byte[0];
          }
        },
        wiring.patience().silence());
  }

  /** Ends this life, and gives every request in flight its result. From any thread. */
  void close(boolean crashed) {
    // The thread that joins may yet produce either of these.
    var unused = session.thenAccept(joined -> joined.abort(crashed));
    unused = runner.thenAccept(Runner::close);
  }

  private <T> T supervise(Callable<T> step, Duration silenceLimit)
      throws GuestLost, InterruptedException {
    return supervise(step, () -> watchdog.check(silenceLimit));
  }

  /** Runs a blocking step on another thread, so that this one can watch the guest meanwhile. */
  private <T> T supervise(Callable<T> step, Check check) throws GuestLost, InterruptedException {
    FutureTask<T> task = new FutureTask<>(step);
    Thread.ofPlatform().daemon().name(name + "-step").start(task);
    try {
      while (true) {
        try {
          return task.get(Watchdog.TICK.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException stillRunning) {
          check.run();
        }
      }
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw watchdog.disconnected(String.valueOf(cause.getMessage()));
    } finally {
      task.cancel(true);
    }
  }

  /** Control characters from the guest must not reach the user's terminal. */
  private void echo(String line) {
    log.info("{}: {}", name, line.replaceAll("\\p{Cc}", " "));
  }
}
