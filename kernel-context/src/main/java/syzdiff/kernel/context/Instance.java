package syzdiff.kernel.context;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.context.VmState.Closed;
import syzdiff.kernel.context.VmState.Down;
import syzdiff.kernel.context.VmState.Up;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.heap.PhysicalMemory;
import syzdiff.kernel.hooks.CheckLevel;
import syzdiff.kernel.hooks.TextEdits;
import syzdiff.kernel.vm.Vm;
import syzdiff.prog.error.UserException;

/**
 * One VM, and the guest that lives in it just now. It belongs to one thread at a time: its fuzzing
 * loop, or whoever reserved it. {@link #status} and {@link #close} are for any thread.
 */
final class Instance {
  private static final Logger log = LoggerFactory.getLogger(Instance.class);
  private static final int BOOT_TRIES = 3;

  /** Each try at a silent kernel takes the whole time limit. */
  private static final int SILENT_BOOT_TRIES = 2;

  /** QEMU may have been killed in the middle of the first. */
  private static final int RESTORE_TRIES = 2;

  private final String name;
  private final Vm vm;
  private final Wiring wiring;
  private final LongAdder programs = new LongAdder();
  private final AtomicInteger crashes = new AtomicInteger();
  private final AtomicInteger restores = new AtomicInteger();
  private final AtomicReference<VmState> state = new AtomicReference<>(Down.MAY_RESTORE);
  private volatile Shown shown = new Shown(VmStatus.State.BOOTING, Instant.now());
  private int boot;
  private CheckLevel level = CheckLevel.FULL;

  /** What the living guest was asked to have. */
  private @Nullable TextEdits edits;

  /** For display only. */
  private record Shown(VmStatus.State activity, Instant since) {}

  Instance(String name, Vm vm, Wiring wiring) {
    this.name = name;
    this.vm = vm;
    this.wiring = wiring;
  }

  Path vmlinux() {
    return wiring.vmlinux();
  }

  String name() {
    return name;
  }

  /** The living guest. If there is none, restores one or else boots one. */
  Guest guest() throws BootException, InterruptedException {
    VmState now = state.get();
    if (now instanceof Up up) {
      return up.guest();
    }
    Optional<Guest> restored = now == Down.MUST_BOOT ? Optional.empty() : restore();
    return restored.isPresent() ? restored.get() : boot();
  }

  /** Sets the level of checks from now on. A guest that has another one ends. */
  void check(CheckLevel wanted) {
    level = wanted;
    if (!isAt(wanted)) {
      discard();
    }
  }

  @SuppressWarnings("ReferenceEquality") // The trimmer makes new edits when they change.
  boolean isAt(CheckLevel wanted) {
    return wiring.trimmer().map(trimmer -> trimmer.edits(wanted) == edits).orElse(true);
  }

  /** Whether the living guest does without some of the detectors. */
  boolean isLight() {
    return level == CheckLevel.LIGHT && vm.trimmed();
  }

  Optional<Guest> livingGuest() {
    return state.get() instanceof Up up ? Optional.of(up.guest()) : Optional.empty();
  }

  /**
   * Boots anew, with a few tries. A failure that is not the kernel's is a UserException. After a
   * failure, {@link #guest} boots again.
   */
  Guest boot() throws BootException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      prepare(Down.MUST_BOOT, VmStatus.State.BOOTING);
      try {
        Guest booted = start(vm.boot(), wiring.bootLimit());
        vm.save();
        booted.readConsole();
        boot = vm.inSharedState() || !vm.reallyBoots() ? 0 : wiring.boots().incrementAndGet();
        if (vm.reallyBoots()) {
          record(Incident.Kind.BOOT, "booted");
        }
        return booted;
      } catch (IOException e) {
        moveTo(Down.MUST_BOOT, false);
        requireOpen();
        record(Incident.Kind.VM_BROKE, String.valueOf(e.getMessage()));
        if (attempt == BOOT_TRIES) {
          throw new UserException(name + ": " + e.getMessage(), e);
        }
      } catch (GuestLost lost) {
        moveTo(Down.MUST_BOOT, false);
        requireOpen();
        log.debug("{}: boot {} failed: {}", name, attempt, lost.reason());
        recordFailedBoot(lost);
        boolean silent =
            lost.crash().filter(c -> c.report().kind() == CrashKind.NO_OUTPUT).isPresent();
        if (attempt >= (silent ? SILENT_BOOT_TRIES : BOOT_TRIES)) {
          throw bootFailure(lost);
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
    moveTo(Down.MAY_RESTORE, false);
    vm.stop();
    boot = 0;
    return true;
  }

  <T> Optional<T> inspect(PhysicalMemory.Inspection<T> inspection)
      throws IOException, InterruptedException {
    return vm.inspect(inspection);
  }

  boolean restoresQuickly() {
    return vm.restoresQuickly();
  }

  /** Ends the guest after it was lost. A crash is for the caller to report. */
  void bury(GuestLost lost) {
    lost.crash().ifPresent(unused -> crashes.incrementAndGet());
    moveTo(Down.MAY_RESTORE, lost.crash().isPresent());
    switch (lost.loss()) {
      case GuestLost.Broken(String reason) -> record(Incident.Kind.VM_BROKE, reason);
      case GuestLost.Suppressed(Report report) ->
          record(Incident.Kind.SUPPRESSED_CRASH, report.title());
      case GuestLost.Crashed(Crash crash) -> {
        if (crash.report().kind() == CrashKind.AGENT_FAILURE) {
          record(Incident.Kind.AGENT_FAILURE, detail(crash.report()));
        }
      }
    }
  }

  /** Ends the guest, if there is one, so that the next starts from the saved state. */
  void discard() {
    if (state.get() instanceof Up) {
      moveTo(Down.MAY_RESTORE, false);
    }
  }

  /** The same, unless the guest is still in the saved state. */
  void discardIfUsed() {
    if (livingGuest().filter(Guest::used).isPresent()) {
      discard();
    }
  }

  /** Forgets a boot that a borrower asked for and did not get. */
  void allowRestore() {
    state.compareAndSet(Down.MUST_BOOT, Down.MAY_RESTORE);
  }

  void record(Incident.Kind kind, String detail) {
    if (!(state.get() instanceof Closed)) {
      wiring.incidents().add(kind, detail);
    }
  }

  void show(VmStatus.State activity) {
    if (shown.activity() != activity) {
      shown = new Shown(activity, Instant.now());
    }
  }

  VmStatus status() {
    Shown now = shown;
    VmStatus.State activity =
        state.get() instanceof Closed ? VmStatus.State.STOPPED : now.activity();
    return new VmStatus(name, activity, now.since(), programs.sum(), crashes.get(), restores.get());
  }

  void close() {
    moveTo(new Closed(), false);
    vm.stop();
  }

  /** The owner must stop: whatever happens to a closed VM says nothing about its kernel. */
  void requireOpen() throws InterruptedException {
    boolean closed = state.get() instanceof Closed;
    if (closed) {
      vm.stop();
    }
    if (closed || Thread.interrupted()) {
      throw new InterruptedException(name + " is being stopped");
    }
  }

  /** The one place where a guest ends. A closed VM stays closed. */
  private void moveTo(VmState next, boolean crashed) {
    VmState before = state.getAndUpdate(now -> now instanceof Closed ? now : next);
    if ((before instanceof Closed ? next : before) instanceof Up ended) {
      ended.guest().close(crashed);
    }
  }

  private Optional<Guest> restore() throws InterruptedException {
    for (int attempt = 0; attempt < RESTORE_TRIES; attempt++) {
      prepare(Down.MAY_RESTORE, VmStatus.State.RESTORING);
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
        requireOpen();
        log.debug("{}: the restored guest does not work: {}", name, e.getMessage());
        record(Incident.Kind.RESTORE_FAILED, String.valueOf(e.getMessage()));
      }
    }
    vm.distrustSavedState();
    return Optional.empty();
  }

  private void prepare(Down down, VmStatus.State activity) throws InterruptedException {
    moveTo(down, false);
    requireOpen();
    wiring.stamp().verify();
    show(activity);
    wiring
        .trimmer()
        .ifPresent(trimmer -> {
          TextEdits wanted = trimmer.edits(level);
          edits = wanted;
          vm.trim(trimmer.edits(CheckLevel.BOOT), wanted);
        });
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
    moveTo(new Up(started), false);
    requireOpen();
    return started;
  }

  private void recordFailedBoot(GuestLost lost) {
    Optional<Report> found = lost.crash().map(Crash::report);
    if (found.isEmpty()) {
      record(Incident.Kind.VM_BROKE, lost.reason());
    } else if (!found.get().kind().isSynthetic()) {
      record(Incident.Kind.BOOT_OOPS, found.get().title());
    } else if (found.get().kind() == CrashKind.AGENT_FAILURE) {
      record(Incident.Kind.AGENT_FAILURE, detail(found.get()));
    } else {
      record(
          vm.reallyBoots() ? Incident.Kind.BOOT_STALLED : Incident.Kind.VM_BROKE,
          detail(found.get()));
    }
  }

  private BootException bootFailure(GuestLost lost) {
    vm.stop();
    Crash crash = lost.crash().orElseThrow(() -> new UserException(name + ": " + lost.reason()));
    Report report = crash.report();
    if (!report.kind().isSynthetic()) {
      return new BootException(
          name + " did not boot: " + report.title(), crash.log(), report, false);
    }
    if (!vm.reallyBoots()) {
      throw new UserException("cannot reach the agent of " + name + ": " + detail(report));
    }
    boolean stalled = report.kind() == CrashKind.NO_OUTPUT;
    return new BootException(name + " did not boot: " + detail(report), crash.log(), null, stalled);
  }

  /** What the host saw, from a report that it made itself. */
  private static String detail(Report synthetic) {
    return synthetic.text().lines().findFirst().orElse(synthetic.title());
  }
}
