package syzdiff.repro.leak;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.heap.KernelHeap;
import syzdiff.kernel.heap.UnreadableHeapException;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.TimeSpent;

/**
 * Hears of every run on the patched kernel, and has one worker look for leaks in its spare time.
 */
@Internal
public final class LeakChecker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LeakChecker.class);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  /**
   * @param points the coverage points of the changed functions
   * @param investigating whether a crash is being investigated, which the check must not delay
   * @param onCrash gets the crashes of VMs that the check has reserved
   * @param notices gets what the user must know about the check
   */
  @Internal
  public record Setup(
      Function<Side, Path> vmlinux,
      LongSet points,
      boolean injectsFaults,
      BooleanSupplier investigating,
      BiConsumer<Side, Crash> onCrash,
      Consumer<String> notices) {}

  private final Lab lab;
  private final Setup setup;
  private final LeakCandidates candidates;
  private final LeakSearch search;
  private final TimeSpent holdingVms;
  private final Thread worker;
  private volatile boolean finishing;

  private LeakChecker(Lab lab, Setup setup) {
    this.lab = lab;
    this.setup = setup;
    holdingVms = new TimeSpent(lab.clock());
    candidates = new LeakCandidates(setup.points());
    search =
        new LeakSearch(
            lab,
            candidates,
            lender(Side.PATCHED),
            lender(Side.BASE),
            setup.injectsFaults(),
            setup.investigating());
    worker = Thread.ofPlatform().name("leak checker").daemon().unstarted(this::work);
  }

  public static LeakChecker start(Lab lab, Setup setup) {
    LeakChecker checker = new LeakChecker(lab, setup);
    checker.worker.start();
    return checker;
  }

  private CountingVm.Lender lender(Side side) {
    Supplier<KernelHeap> heap =
        Suppliers.memoize(() -> new KernelHeap(setup.vmlinux().apply(side)));
    return () -> {
      KernelHeap known = heap.get();
      Machine machine = lab.kernel(side).machines().reserve();
      holdingVms.start();
      return new ReservedCountingVm(
          machine,
          known,
          setup.investigating(),
          crash -> setup.onCrash().accept(side, crash),
          holdingVms::stop);
    };
  }

  /** Takes a run on the patched kernel. Never blocks for long. */
  public void observe(Program program, Result result) {
    candidates.offer(program, result);
  }

  /** How many programs have been repeated and counted. */
  public long programs() {
    return search.checked();
  }

  private void work() {
    LeakBudget budget = new LeakBudget(lab.clock());
    try {
      while (!finishing) {
        if (!candidates.isEmpty() && budget.allowsTurn() && !setup.investigating().getAsBoolean()) {
          turn(budget);
        } else {
          Thread.sleep(POLL);
        }
      }
      while (candidates.hasNewPath() && budget.allowsLastTurn()) {
        turn(budget);
      }
    } catch (InterruptedException e) {
      log.debug("the leak checker has stopped");
    } catch (UnreadableHeapException e) {
      setup.notices().accept("The leak check did not run: " + e.getMessage() + ".");
    } catch (RuntimeException e) {
      log.debug("the leak checker failed", e);
      setup.notices().accept("The leak check failed, and did not go on: " + e);
    }
  }

  /** Waiting for a VM that another check holds takes nothing from the fuzzing. */
  private double secondsSpent() {
    return holdingVms.seconds() + search.exploring().toMillis() / 1000.0;
  }

  /** Time that led to a finding is not charged, so that the next leak does not wait for long. */
  private void turn(LeakBudget budget) throws InterruptedException {
    double start = secondsSpent();
    boolean found = search.turn(budget.turnSeconds());
    double seconds = secondsSpent() - start;
    log.debug(
        "the leak check took {} s, and has seen {} programs", Math.round(seconds), programs());
    if (!found) {
      budget.spend(seconds);
    }
  }

  /** Gives the paths that no check has seen up to {@code grace}, and then closes the checker. */
  public void finish(Duration grace) throws InterruptedException {
    finishing = true;
    try {
      var unused = worker.join(grace);
    } finally {
      close();
    }
    if (search.hasSuspect()) {
      setup
          .notices()
          .accept(
              "A program made the patched kernel hold more objects, and the run ended before that"
                  + " was checked on base. Run again with a longer -time.");
    }
  }

  @Override
  public void close() {
    worker.interrupt();
    Uninterruptibles.joinUninterruptibly(worker, STOP_LIMIT);
  }
}
