package syzdiff.kernel.context;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.vm.Vm;
import syzdiff.prog.error.UserException;

/**
 * One VM, and the guest that lives in it just now. It belongs to one thread at a time: its fuzzing
 * loop, or whoever reserved it. {@link #status} and {@link #close} are for any thread.
 */
final class Instance {
  private static final Logger log = LoggerFactory.getLogger(Instance.class);
  private static final int BOOT_TRIES = 3;

  private final String name;
  private final Vm vm;
  private final Wiring wiring;
  private final LongAdder programs = new LongAdder();
  private final AtomicInteger crashes = new AtomicInteger();
  private final AtomicInteger restores = new AtomicInteger();
  private volatile Phase phase = new Phase(VmStatus.State.BOOTING, Instant.now());
  private volatile @Nullable Guest guest;
  private volatile boolean closed;
  private int boot;

  private record Phase(VmStatus.State state, Instant since) {}

  Instance(String name, Vm vm, Wiring wiring) {
    this.name = name;
    this.vm = vm;
    this.wiring = wiring;
  }

  String name() {
    return name;
  }

  /** The living guest. If there is none, restores one or else boots one. */
  Guest guest() throws BootException, InterruptedException {
    Guest current = guest;
    if (current != null) {
      return current;
    }
    Optional<Guest> restored = restore();
    return restored.isPresent() ? restored.get() : boot();
  }

  Optional<Guest> livingGuest() {
    return Optional.ofNullable(guest);
  }

  /** Boots anew, with a few tries. A failure that is not the kernel's is a UserException. */
  Guest boot() throws BootException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      prepare(VmStatus.State.BOOTING);
      try {
        Guest booted = start(vm.boot(), wiring.bootLimit());
        vm.save();
        booted.readConsole();
        boot = vm.inSharedState() || !vm.reallyBoots() ? 0 : wiring.boots().incrementAndGet();
        return booted;
      } catch (IOException e) {
        discard();
        if (attempt == BOOT_TRIES) {
          throw new UserException(name + ": " + e.getMessage(), e);
        }
      } catch (GuestLost e) {
        discard();
        log.debug("{}: boot {} failed: {}", name, attempt, e.reason());
        // Each try at a silent kernel takes the whole time limit.
        boolean silent =
            e.crash().filter(c -> c.report().kind() == CrashKind.NO_OUTPUT).isPresent();
        if (attempt >= (silent ? 2 : BOOT_TRIES)) {
          throw bootFailure(e);
        }
      }
    }
  }

  /** Identifies the boot. VMs that run from one saved state share its number, 0. */
  int bootNumber() {
    return boot;
  }

  /** Makes the next guest start from the shared state, if the VM has one, and says whether. */
  boolean returnToSharedState() {
    if (!vm.hasSharedState()) {
      return false;
    }
    discard();
    vm.stop();
    boot = 0;
    return true;
  }

  boolean restoresQuickly() {
    return vm.restoresQuickly();
  }

  /** Ends the guest after it was lost. */
  void bury(GuestLost lost) {
    lost.crash().ifPresent(unused -> crashes.incrementAndGet());
    end(lost.crash().isPresent());
  }

  /** Ends the guest, so that the next one starts from the saved state. */
  void discard() {
    end(false);
  }

  void enter(VmStatus.State state) {
    if (phase.state() != state) {
      phase = new Phase(state, Instant.now());
    }
  }

  VmStatus status() {
    Phase now = phase;
    VmStatus.State state = closed ? VmStatus.State.STOPPED : now.state();
    return new VmStatus(name, state, now.since(), programs.sum(), crashes.get(), restores.get());
  }

  void close() {
    closed = true;
    discard();
    vm.stop();
  }

  /** The owner must stop: whatever happens to a closed VM says nothing about its kernel. */
  void requireOpen() throws InterruptedException {
    if (closed || Thread.interrupted()) {
      if (closed) {
        close();
      }
      throw new InterruptedException(name + " is being stopped");
    }
  }

  private Optional<Guest> restore() throws InterruptedException {
    // A second try, since QEMU may have been killed in the middle of the first.
    for (int attempt = 0; attempt < 2; attempt++) {
      prepare(VmStatus.State.RESTORING);
      try {
        Optional<InputStream> console = vm.restore();
        if (console.isEmpty()) {
          return Optional.empty();
        }
        Guest restored = start(console.get(), wiring.patience().resume());
        restores.incrementAndGet();
        boot = vm.inSharedState() ? 0 : boot;
        return Optional.of(restored);
      } catch (IOException | GuestLost e) {
        log.debug("{}: the restored guest does not work: {}", name, e.getMessage());
      }
    }
    requireOpen();
    vm.distrustSavedState();
    return Optional.empty();
  }

  private void prepare(VmStatus.State state) throws InterruptedException {
    discard();
    requireOpen();
    wiring.stamp().verify();
    enter(state);
  }

  private Guest start(InputStream console, Duration limit) throws GuestLost, InterruptedException {
    Guest started = new Guest(name, vm, console, wiring, programs);
    try {
      requireOpen();
      started.join(limit);
    } catch (GuestLost | InterruptedException | RuntimeException e) {
      started.close(false);
      throw e;
    }
    guest = started;
    requireOpen();
    return started;
  }

  private void end(boolean crashed) {
    Guest current = guest;
    guest = null;
    if (current != null) {
      current.close(crashed);
    }
  }

  private BootException bootFailure(GuestLost lost) throws InterruptedException {
    requireOpen();
    vm.stop();
    Crash crash = lost.crash().orElseThrow(() -> new UserException(name + ": " + lost.reason()));
    Report report = crash.report();
    if (!report.kind().isSynthetic()) {
      return new BootException(name + " did not boot: " + report.title(), crash.log(), report);
    }
    String detail = report.text().lines().findFirst().orElse(report.title());
    if (!vm.reallyBoots()) {
      throw new UserException("cannot reach the agent of " + name + ": " + detail);
    }
    return new BootException(name + " did not boot: " + detail, crash.log(), null);
  }
}
