package syzdiff.kernel.context;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import syzdiff.kernel.hooks.CheckLevel;
import syzdiff.prog.error.UserException;

/** Shares the VMs between fuzzing and those who reserve them. Knows nothing of what either does. */
final class Dispatcher implements MachinePool {
  /** A borrower often comes straight back, and then fuzzing in between would waste two restores. */
  private static final Duration RETURN_GRACE = Duration.ofMillis(30);

  private final Semaphore loans;
  private final BlockingQueue<CompletableFuture<ReservedMachine>> waiting =
      new LinkedBlockingQueue<>();
  private final Consumer<UserException> onFailure;
  private volatile boolean closed;

  /**
   * @param maxLoans how many VMs may be reserved at once
   */
  Dispatcher(int maxLoans, Consumer<UserException> onFailure) {
    this.loans = new Semaphore(maxLoans, true);
    this.onFailure = onFailure;
  }

  /** Also throws InterruptedException once the context is closed. */
  @Override
  public ReservedMachine reserve() throws InterruptedException {
    loans.acquire();
    CompletableFuture<ReservedMachine> loan = new CompletableFuture<>();
    waiting.add(loan);
    if (closed) {
      close();
    }
    try {
      return loan.get();
    } catch (InterruptedException | ExecutionException | CancellationException e) {
      if (loan.cancel(false)) {
        loans.release();
      } else {
        loan.join().close();
      }
      throw new InterruptedException("no VM will come: the run is ending");
    }
  }

  /** Takes the oldest reservation, which the caller must pass to {@link #lend}. */
  Optional<CompletableFuture<ReservedMachine>> claim() {
    return Optional.ofNullable(waiting.poll());
  }

  /** Lends the VM to the claimed reservation and those that follow, until nobody wants it. */
  void lend(Instance instance, CompletableFuture<ReservedMachine> claimed)
      throws InterruptedException {
    for (CompletableFuture<ReservedMachine> loan = claimed;
        loan != null;
        loan = waiting.poll(RETURN_GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
      ReservedMachine machine = new ReservedMachine(instance, onFailure);
      instance.discardIfUsed();
      instance.check(CheckLevel.FULL);
      instance.show(VmStatus.State.RESERVED);
      if (loan.complete(machine)) {
        try {
          machine.awaitReturn();
        } finally {
          instance.allowRestore();
          loans.release();
        }
      }
    }
  }

  void close() {
    closed = true;
    for (CompletableFuture<ReservedMachine> loan = waiting.poll();
        loan != null;
        loan = waiting.poll()) {
      loan.cancel(false);
    }
  }
}
