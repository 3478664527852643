package syzdiff.app.campaign;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.RunTimes;
import syzdiff.app.result.RunDetails;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.context.VmStatus;
import syzdiff.prog.types.Target;
import syzdiff.repro.behaviour.OpenMismatch;
import syzdiff.repro.finding.Side;

/** The two kernel contexts, from their start to their end. */
final class KernelPair implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(KernelPair.class);

  private static final Duration POLL = Duration.ofMillis(50);

  private record Sighting(Side side, Crash crash) {}

  private final Map<Side, KernelConfig> configs;
  private final Map<Side, KernelContext> contexts = new EnumMap<>(Side.class);
  private final Map<Side, MachineReport> reports = new EnumMap<>(Side.class);
  private final ActiveClock clock = new ActiveClock(Ticker.systemTicker());
  private final Thread clockReader =
      Thread.ofPlatform().name("run clock").daemon().unstarted(this::readClock);

  @GuardedBy("this")
  private final List<Sighting> early = new ArrayList<>();

  @GuardedBy("this")
  private @Nullable BiConsumer<Side, Crash> onCrash;

  /** Starts both kernels booting. */
  KernelPair(Map<Side, KernelConfig> configs, Future<Target> target, ContextOptions options) {
    this.configs = configs;
    try {
      for (Side side : Side.values()) {
        contexts.put(
            side,
            KernelContext.start(
                side.label(), config(side), target, options, crash -> crashed(side, crash)));
      }
    } catch (RuntimeException e) {
      contexts.values().forEach(KernelContext::close);
      throw e;
    }
    clockReader.start();
  }

  private void readClock() {
    try {
      while (true) {
        Thread.sleep(Duration.ofSeconds(1));
        clock.seconds();
      }
    } catch (InterruptedException expected) { // Closed.
    }
  }

  /** Seconds since the first VM was started, without pauses of the process. */
  double seconds() {
    return clock.seconds();
  }

  /** The evidence of the VMs, with that of the fuzzing on them. */
  RunEvidence evidence(
      double bootedAt,
      double fuzzing,
      double investigating,
      Exercise exercise,
      List<OpenMismatch> mismatches,
      LeakScan leakScan) {
    return new RunEvidence(
        RunEvidence.NONE.stop(),
        null,
        context(Side.PATCHED).accelerator(),
        new RunTimes(bootedAt, fuzzing, investigating, clock.pausedSeconds()),
        exercise,
        List.of(),
        context(Side.PATCHED).incidents(),
        context(Side.BASE).incidents(),
        mismatches,
        leakScan);
  }

  KernelConfig config(Side side) {
    return requireNonNull(configs.get(side));
  }

  KernelContext context(Side side) {
    return requireNonNull(contexts.get(side));
  }

  /** Known once {@link #awaitReady} has returned for that side. */
  MachineReport report(Side side) {
    return requireNonNull(reports.get(side));
  }

  MachineReport awaitReady(Side side) throws BootException, InterruptedException {
    MachineReport report = context(side).awaitReady();
    reports.put(side, report);
    log.info(
        "{}: up after {} s, with {} calls enabled",
        side.label(),
        Math.round(seconds()),
        report.calls().enabled().size());
    return report;
  }

  /** Sets who hears of crashes, starting with any that came before. */
  synchronized void onCrash(BiConsumer<Side, Crash> listener) {
    onCrash = listener;
    early.forEach(sighting -> listener.accept(sighting.side(), sighting.crash()));
    early.clear();
  }

  private synchronized void crashed(Side side, Crash crash) {
    if (onCrash == null) {
      early.add(new Sighting(side, crash));
    } else {
      onCrash.accept(side, crash);
    }
  }

  /** Throws what has stopped either kernel for good, if anything has. */
  void checkAlive() {
    for (KernelContext context : contexts.values()) {
      if (context.failure().isDone()) {
        throw context.failure().join();
      }
    }
  }

  /** Waits until each VM has shown that the program which it runs now does not hang. */
  void awaitRunningPrograms(Side side, Duration limit) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    List<VmStatus> before = context(side).vms();
    for (int vm = 0; vm < before.size() && waited.elapsed().compareTo(limit) < 0; ) {
      VmStatus now = context(side).vms().get(vm);
      if (now.state() == VmStatus.State.FUZZING && now.programs() == before.get(vm).programs()) {
        Thread.sleep(POLL);
      } else {
        vm++;
      }
    }
  }

  List<RunDetails.VmRow> vms() {
    List<RunDetails.VmRow> rows = new ArrayList<>();
    contexts.forEach((side, context) -> {
      for (VmStatus vm : context.vms()) {
        rows.add(
            new RunDetails.VmRow(
                side.label(),
                vm.name(),
                vm.state().name().toLowerCase(Locale.ROOT),
                vm.programs(),
                vm.restores()));
      }
    });
    return rows;
  }

  @Override
  public void close() {
    clockReader.interrupt();
    try {
      context(Side.PATCHED).close();
    } finally {
      context(Side.BASE).close();
    }
  }
}
