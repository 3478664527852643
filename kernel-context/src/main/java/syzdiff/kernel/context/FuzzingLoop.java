package syzdiff.kernel.context;

import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Source;

/** The life of one VM: it runs what the source gives, except while it is lent out. */
final class FuzzingLoop {
  private static final Logger log = LoggerFactory.getLogger(FuzzingLoop.class);

  /** Damage must not pile up, but a hung task needs most of a minute to be reported. */
  private static final Duration RESTORE_PERIOD = Duration.ofMinutes(2);

  /** The same, where a clean state costs a boot. */
  private static final Duration REBOOT_PERIOD = Duration.ofHours(1);

  /** How long a reservation waits for the programs in flight, which are otherwise lost. */
  private static final Duration HANDOVER = Duration.ofMillis(500);

  private final Instance instance;
  private final Dispatcher dispatcher;
  private final Source source;
  private final Consumer<Crash> onCrash;

  FuzzingLoop(Instance instance, Dispatcher dispatcher, Source source, Consumer<Crash> onCrash) {
    this.instance = instance;
    this.dispatcher = dispatcher;
    this.source = source;
    this.onCrash = onCrash;
  }

  /** Ends only by an exception. */
  void run() throws BootException, InterruptedException {
    while (true) {
      Optional<CompletableFuture<Machine>> loan = dispatcher.claim();
      if (loan.isEmpty()) {
        loan = fuzz(instance.guest());
      }
      if (loan.isPresent()) {
        lend(loan.get());
      }
    }
  }

  /** Goes on until the guest has ended or a reservation is claimed, which it returns. */
  private Optional<CompletableFuture<Machine>> fuzz(Guest guest) throws InterruptedException {
    Stopwatch age = Stopwatch.createStarted();
    try {
      do {
        for (Stopwatch period = Stopwatch.createStarted();
            period.elapsed().compareTo(RESTORE_PERIOD) < 0 || !guest.used(); ) {
          Optional<CompletableFuture<Machine>> loan = dispatcher.claim();
          if (loan.isPresent()) {
            return loan;
          }
          feed(guest);
          guest.pause();
        }
        guest.drain();
        guest.checkLeaks();
      } while (!instance.restoresQuickly() && age.elapsed().compareTo(REBOOT_PERIOD) < 0);
      instance.discard();
    } catch (GuestLost lost) {
      report(lost);
    }
    return Optional.empty();
  }

  private void feed(Guest guest) {
    while (guest.hasRoom()) {
      Request request = source.next();
      if (request == null) {
        break;
      }
      guest.submit(request);
    }
    instance.enter(guest.busy() ? VmStatus.State.FUZZING : VmStatus.State.IDLE);
  }

  private void lend(CompletableFuture<Machine> loan) throws InterruptedException {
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
    if (instance.restoresQuickly() && instance.livingGuest().filter(Guest::used).isPresent()) {
      instance.discard();
    }
  }

  private void windDown(Guest guest) throws InterruptedException {
    try {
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
  }
}
