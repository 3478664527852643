package syzdiff.kernel.context;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.base.Stopwatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.rpc.BinaryRun;
import syzdiff.kernel.heap.PhysicalMemory;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;

/** An {@link Instance} on loan. */
final class ReservedMachine implements Machine {
  private static final Logger log = LoggerFactory.getLogger(ReservedMachine.class);

  private final Instance instance;
  private final Consumer<UserException> onFailure;
  private final CountDownLatch returned = new CountDownLatch(1);
  private boolean hurried;

  /** The guest that has been set up for having its objects counted. */
  private @Nullable Guest counted;

  @FunctionalInterface
  private interface Work {
    Trial.Survived on(Guest guest, Stopwatch clock) throws GuestLost, InterruptedException;
  }

  /**
   * @param onFailure hears of trouble that no retry can mend
   */
  ReservedMachine(Instance instance, Consumer<UserException> onFailure) {
    this.instance = instance;
    this.onFailure = onFailure;
  }

  @Override
  public Trial run(List<Program> programs, RunOptions options, Duration repeatFor, Duration linger)
      throws InterruptedException {
    return trial((guest, clock) -> {
      List<Request> round;
      int rounds = 0;
      do {
        round = programs.stream().map(program -> new Request(program, options)).toList();
        submit(guest, round);
        rounds++;
      } while (!programs.isEmpty() && clock.elapsed().compareTo(repeatFor) < 0);
      finish(guest, linger);
      List<Result> results = new ArrayList<>();
      for (Request request : round) {
        results.add(request.await());
      }
      if (!results.stream().allMatch(Result::answered)) {
        throw GuestLost.broken("a program could not be sent to the guest");
      }
      return new Trial.Survived(results, rounds, clock.elapsed());
    });
  }

  @Override
  public Trial runBinary(byte[] binary, Duration limit) throws InterruptedException {
    return runBinary(
        binary,
        limit,
        run -> log.debug("{}: the binary ended with status {}", instance.name(), run.status()));
  }

  @Override
  public Trial runBinary(byte[] binary, Duration limit, Consumer<BinaryRun> onExit)
      throws InterruptedException {
    return trial((guest, clock) -> {
      onExit.accept(guest.runBinary(binary, limit, () -> false));
      finish(guest, Duration.ZERO);
      return new Trial.Survived(List.of(), 1, clock.elapsed());
    });
  }

  @Override
  public BinaryResult runForFile(
      byte[] binary, Duration limit, String path, BooleanSupplier cancelled)
      throws InterruptedException {
    if (!instance.restoresQuickly()) {
      return Machine.super.runForFile(binary, limit, path, cancelled);
    }
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    Trial trial =
        trial((guest, clock) -> {
          // Until a program has run, a crash counts as one of the boot, which no filter suppresses.
          if (!guest.used()) {
            guest.settle();
          }
          guest.runBinary(binary, limit, cancelled);
          file.writeBytes(guest.readFile(path));
          guest.settle();
          return new Trial.Survived(List.of(), 1, clock.elapsed());
        });
    return new BinaryResult(trial, file.toByteArray());
  }

  @Override
  public List<Result> runPastCrash(List<Program> programs, RunOptions options)
      throws InterruptedException {
    // Only a restore is sure to undo the damage.
    if (!instance.restoresQuickly()) {
      return List.of();
    }
    try {
      return guest().runPastCrash(programs, options);
    } catch (BootException | UserException | GuestLost e) {
      log.debug("{} cannot run past a crash", instance.name(), e);
      return List.of();
    } finally {
      instance.discard();
    }
  }

  @Override
  public Trial shrinkCaches(Duration rest) throws InterruptedException {
    return trial((guest, clock) -> {
      if (!guest.equals(counted)) {
        guest.tune(Tunables.WAIT_FOR_DEVICES);
        counted = guest;
      }
      guest.tune(Tunables.SHRINK_CACHES);
      rest(guest, rest);
      guest.readConsole();
      return new Trial.Survived(List.of(), 1, clock.elapsed());
    });
  }

  @Override
  public <T> Optional<T> inspect(PhysicalMemory.Inspection<T> inspection)
      throws IOException, InterruptedException {
    return instance.inspect(inspection);
  }

  @Override
  public Optional<Path> vmlinux() {
    return Optional.of(instance.vmlinux());
  }

  @Override
  public void hurryHangs() {
    hurried = true;
  }

  @Override
  public void restore() {
    instance.discardIfUsed();
  }

  @Override
  public void reboot() throws InterruptedException {
    try {
      bootCold();
    } catch (BootException | UserException e) {
      log.debug("{} did not reboot", instance.name(), e);
    }
  }

  @Override
  public void switchBoot() throws InterruptedException {
    if (instance.bootNumber() == 0 || !instance.returnToSharedState()) {
      reboot();
    }
  }

  @Override
  public int boot() {
    return instance.bootNumber();
  }

  @Override
  public void close() {
    returned.countDown();
  }

  void bootCold() throws BootException, InterruptedException {
    instance.boot();
    instance.show(VmStatus.State.RESERVED);
  }

  void awaitReturn() throws InterruptedException {
    returned.await();
  }

  private static void submit(Guest guest, List<Request> requests)
      throws GuestLost, InterruptedException {
    for (Request request : requests) {
      while (!guest.hasRoom()) {
        guest.pause();
      }
      guest.submit(request);
      guest.watch();
    }
  }

  private static void finish(Guest guest, Duration linger) throws GuestLost, InterruptedException {
    guest.settle();
    if (linger.isPositive()) {
      rest(guest, linger);
      guest.settle();
    }
    guest.checkLeaks();
  }

  private static void rest(Guest guest, Duration time) throws GuestLost, InterruptedException {
    for (Stopwatch waited = Stopwatch.createStarted(); waited.elapsed().compareTo(time) < 0; ) {
      guest.pause();
    }
  }

  private Trial trial(Work work) throws InterruptedException {
    Preconditions.checkState(returned.getCount() > 0, "no longer reserved");
    Stopwatch clock = Stopwatch.createUnstarted();
    try {
      Guest guest = guest();
      if (hurried && instance.restoresQuickly() && !guest.used()) {
        guest.tune(Tunables.HURRY_HANGS);
      }
      return work.on(guest, clock.start());
    } catch (GuestLost lost) {
      instance.bury(lost);
      instance.requireOpen();
      return lost.crash()
          .<Trial>map(crash -> new Trial.Crashed(crash, clock.elapsed()))
          .orElseGet(() -> new Trial.Failed(lost.reason()));
    } catch (BootException e) {
      return new Trial.Failed(requireNonNull(e.getMessage()));
    } catch (UserException e) {
      onFailure.accept(e);
      return new Trial.Failed(requireNonNull(e.getMessage()));
    } catch (InterruptedException e) {
      instance.discard();
      throw e;
    }
  }

  /** Restoring waits until a guest is needed, so that a reboot does not pay for it first. */
  private Guest guest() throws BootException, InterruptedException {
    Guest guest = instance.guest();
    instance.show(VmStatus.State.RESERVED);
    return guest;
  }
}
