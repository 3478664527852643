package syzdiff.kernel.context;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.rpc.Executed;
import syzdiff.executor.rpc.GuestSession;
import syzdiff.kernel.console.ConsoleMonitor;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.vm.GuestClock;
import syzdiff.kernel.vm.Vm;

/**
 * Decides when one life of a guest is over, and why. Its owner calls {@link #check} often; there is
 * no thread of its own.
 */
final class Watchdog {
  /** How often the console is read. Reading costs a system call. */
  static final Duration TICK = Duration.ofMillis(10);

  /** A guest that shows signs of life may take this many times the limit of silence to start. */
  private static final int START_LIMIT_FACTOR = 4;

  /** A console that never pauses must not keep a report open for ever. */
  private static final int MAX_REPORT_PAUSES = 10;

  private final Vm vm;
  private final ConsoleMonitor console;
  private final Crashes crashes;
  private final Patience patience;
  private final GuestClock clock;
  private volatile @Nullable GuestSession session;
  private Instant lastHeard = Instant.MIN;
  private Duration age = Duration.ZERO;
  private Duration silent = Duration.ZERO;

  /** Since the agent last answered, or the VM was last asked whether it runs. */
  private Duration unasked = Duration.ZERO;

  Watchdog(Vm vm, ConsoleMonitor console, Crashes crashes, Patience patience) {
    this.vm = vm;
    this.console = console;
    this.crashes = crashes;
    this.patience = patience;
    clock = new GuestClock(System::nanoTime, vm::cpuTime);
  }

  /** From now on the guest is silent only while it owes an answer. */
  void attach(GuestSession joined) {
    session = joined;
  }

  /** As {@link #check}, but free when the last check was less than a tick ago. */
  void checkIfDue() throws GuestLost, InterruptedException {
    if (clock.sinceTick().compareTo(TICK) >= 0) {
      check(patience.silence());
    }
  }

  /**
   * Reads all that the guest has printed.
   *
   * @param silenceLimit how long the guest may take over its current command
   */
  void check(Duration silenceLimit) throws GuestLost, InterruptedException {
    console.poll();
    judge(silenceLimit, false);
  }

  /**
   * As {@link #check}, for a guest that boots or sets itself up. That takes as long as the kernel
   * is large and the host slow, so it is given up only once it neither prints nor computes, or
   * after several times the limit.
   */
  void checkStart(Duration silenceLimit) throws GuestLost, InterruptedException {
    judge(silenceLimit, console.poll() || clock.busy());
    if (age.compareTo(silenceLimit.multipliedBy(START_LIMIT_FACTOR)) > 0) {
      throw synthetic(CrashKind.NO_OUTPUT, "still not up after " + age.toSeconds() + " s");
    }
  }

  private void judge(Duration silenceLimit, boolean progress)
      throws GuestLost, InterruptedException {
    failOnReport();
    GuestSession current = session;
    if (current != null && current.closed().isDone()) {
      throw disconnected(current.closed().join());
    }
    measureSilence(current, progress);
    boolean tooLong = silent.compareTo(silenceLimit) > 0;
    if (tooLong || unasked.compareTo(patience.suspicion()) > 0) {
      unasked = Duration.ZERO;
      if (vm.health() != Vm.Health.RUNNING) {
        throw disconnected("the guest reset itself or powered off");
      } else if (tooLong) {
        throw synthetic(CrashKind.NO_OUTPUT, "no answer for " + silent.toSeconds() + " s");
      }
    }
  }

  /**
   * Finds out why the link to the agent ended. The kernel's last words may still be on their way.
   */
  GuestLost disconnected(String reason) throws InterruptedException {
    try {
      boolean broken = vm.health() == Vm.Health.BROKEN;
      awaitConsole(broken ? Duration.ZERO : patience.reportPause(), console::reportStarted);
      failOnReport();
      if (broken || vm.health() == Vm.Health.BROKEN) {
        return GuestLost.broken("QEMU died or froze");
      }
    } catch (GuestLost crashed) {
      return crashed;
    }
    GuestSession current = session;
    boolean own = current != null && current.agentFailed();
    return synthetic(own ? CrashKind.AGENT_FAILURE : CrashKind.LOST_CONNECTION, reason);
  }

  /** A crash that was found some other way than on the console. */
  GuestLost found(Report report) {
    return lost(report, console.text() + report.text(), history());
  }

  private void measureSilence(@Nullable GuestSession current, boolean progress) {
    Duration passed = clock.tick();
    age = age.plus(passed);
    if (current != null && (current.inFlight() == 0 || !current.lastHeard().equals(lastHeard))) {
      lastHeard = current.lastHeard();
      silent = Duration.ZERO;
      unasked = Duration.ZERO;
    } else {
      silent = progress ? Duration.ZERO : silent.plus(passed);
      unasked = unasked.plus(passed);
    }
  }

  private void failOnReport() throws GuestLost, InterruptedException {
    if (!console.reportStarted()) {
      return;
    }
    awaitConsole(patience.reportPause(), console::reportEnded);
    String text = console.text();
    Optional<Report> report = crashes.reportIn(text);
    if (report.isEmpty()) {
      console.dismissReport();
    } else if (report.get().corrupted() && vm.health() == Vm.Health.BROKEN) {
      throw GuestLost.broken("QEMU died or froze in the middle of a report");
    } else {
      throw lost(report.get(), text, history());
    }
  }

  private void awaitConsole(Duration pause, BooleanSupplier done) throws InterruptedException {
    long ticks = pause.dividedBy(TICK);
    long quiet = 0;
    console.poll();
    for (long all = 0;
        !done.getAsBoolean() && quiet < ticks && all < ticks * MAX_REPORT_PAUSES;
        all++) {
      Thread.sleep(TICK);
      quiet = console.poll() ? 0 : quiet + 1;
    }
  }

  private GuestLost synthetic(CrashKind kind, String detail) {
    String text = console.text();
    return lost(Crashes.synthetic(kind, detail, text), text, history());
  }

  /** Nothing is suppressed during a boot: the user must learn why it failed. */
  private GuestLost lost(Report report, String text, List<Executed> history) {
    return history.isEmpty()
        ? GuestLost.crashed(Crashes.crash(report, text, history))
        : crashes.lost(report, text, history);
  }

  private List<Executed> history() {
    GuestSession current = session;
    return current == null ? List.of() : current.history();
  }
}
