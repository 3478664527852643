package syzdiff.kernel.context;

import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Source;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.hooks.CheckLevel;

/** The life of one VM: it runs what the source gives, except while it is lent out. */
final class FuzzingLoop {
  private static final Logger log = LoggerFactory.getLogger(FuzzingLoop.class);

  /**
   * Damage must not pile up, but a restore throws away QEMU's translated code and lockdep's cache.
   */
  private static final Duration RESTORE_PERIOD = Duration.ofMinutes(5);

  /** The same, where a clean state costs a boot. */
  private static final Duration REBOOT_PERIOD = Duration.ofHours(1);

  /** How long a reservation waits for the programs in flight, which are otherwise lost. */
  private static final Duration HANDOVER = Duration.ofMillis(500);

  private final Instance instance;
  private final Dispatcher dispatcher;
  private final Supplier<Assignment> assignment;
  private final Consumer<Crash> onCrash;

  /**
   * What a VM is to do.
   *
   * @param lends whether it takes reservations
   * @param light its work while its guest really is light; else it has {@code full}
   */
  record Assignment(CheckLevel level, boolean lends, Source full, Source light) {}

  /** Pending while the guest has run programs of the source that no leak scan has covered. */
  private volatile CompletableFuture<Void> scanned = CompletableFuture.completedFuture(null);

  /** Pending while somebody waits for {@link #scanned}. */
  private volatile CompletableFuture<Void> awaited = scanned;

  FuzzingLoop(
      Instance instance,
      Dispatcher dispatcher,
      Supplier<Assignment> assignment,
      Consumer<Crash> onCrash) {
    this.instance = instance;
    this.dispatcher = dispatcher;
    this.assignment = assignment;
    this.onCrash = onCrash;
  }

  /** Ends only by an exception. */
  void run() throws BootException, InterruptedException {
    try {
      while (true) {
        Optional<CompletableFuture<ReservedMachine>> loan = claim();
        if (loan.isEmpty()) {
          instance.check(assignment.get().level());
          loan = fuzz(instance.guest());
        }
        if (loan.isPresent()) {
          lend(loan.get());
        }
      }
    } finally {
      scanned.complete(null);
    }
  }

  /**
   * Asks for a leak scan, from any thread.
   *
   * @return completes when what has run so far is scanned and reported, or its guest is lost
   */
  CompletableFuture<Void> requestScan() {
    CompletableFuture<Void> pending = scanned;
    awaited = pending;
    return pending;
  }

  /** Goes on until the guest has ended or a reservation is claimed, which it returns. */
  private Optional<CompletableFuture<ReservedMachine>> fuzz(Guest guest)
      throws InterruptedException {
    Stopwatch age = Stopwatch.createStarted();
    try {
      do {
        for (Stopwatch period = Stopwatch.createStarted();
            period.elapsed().compareTo(RESTORE_PERIOD) < 0 || !guest.used(); ) {
          if (!instance.isAt(assignment.get().level())) {
            break;
          }
          Optional<CompletableFuture<ReservedMachine>> loan = claim();
          if (loan.isPresent()) {
            return loan;
          }
          if (!awaited.isDone()) {
            scan(guest);
          }
          feed(guest);
          guest.pause();
        }
        guest.drain();
        scan(guest);
      } while (!instance.restoresQuickly() && age.elapsed().compareTo(REBOOT_PERIOD) < 0);
      instance.discard();
    } catch (GuestLost lost) {
      report(lost);
    }
    return Optional.empty();
  }

  private Optional<CompletableFuture<ReservedMachine>> claim() {
    return assignment.get().lends() ? dispatcher.claim() : Optional.empty();
  }

  private void feed(Guest guest) {
    Source source = instance.isLight() ? assignment.get().light() : assignment.get().full();
    while (guest.hasRoom()) {
      Request request = source.next();
      if (request == null) {
        break;
      }
      if (scanned.isDone() && guest.info().has(Feature.LEAK_CHECK)) {
        scanned = new CompletableFuture<>();
      }
      guest.submit(request);
    }
    instance.show(guest.busy() ? VmStatus.State.FUZZING : VmStatus.State.IDLE);
  }

  private void scan(Guest guest) throws GuestLost, InterruptedException {
    if (!scanned.isDone()) {
      guest.drain();
      guest.checkLeaks();
      instance.record(Incident.Kind.LEAK_SCAN, "no leak");
      scanned.complete(null);
    }
  }

  private void lend(CompletableFuture<ReservedMachine> loan) throws InterruptedException {
    try {
      Optional<Guest> guest = instance.livingGuest();
      if (guest.isPresent()) {
        windDown(guest.get());
      }
      dispatcher.lend(instance, loan);
    } finally {
      loan.cancel(false);
    }
    // A late crash from a reproducer must not be blamed on the fuzzer's programs.
    if (instance.restoresQuickly()) {
      instance.discardIfUsed();
    }
  }

  private void windDown(Guest guest) throws InterruptedException {
    try {
      // The borrower's restore would wipe out what the fuzzer has leaked.
      scan(guest);
      Stopwatch waited = Stopwatch.createStarted();
      while (guest.busy() && waited.elapsed().compareTo(HANDOVER) < 0) {
        guest.pause();
      }
      guest.readConsole();
      if (guest.busy()) {
        instance.discard();
      }
    } catch (GuestLost lost) {
      report(lost);
    }
  }

  /** A VM that broke is no crash: it would cast doubt on a patch that had no part in it. */
  private void report(GuestLost lost) throws InterruptedException {
    instance.bury(lost);
    instance.requireOpen();
    lost.crash()
        .ifPresentOrElse(
            onCrash, () -> log.info("{}: {}; starting it again", instance.name(), lost.reason()));
    if (lost.crash().filter(crash -> crash.report().kind() == CrashKind.LEAK).isPresent()) {
      instance.record(Incident.Kind.LEAK_SCAN, lost.reason());
    }
    scanned.complete(null);
  }
}
