package syzdiff.repro.behaviour;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.TimeSpent;

/**
 * Compares the two kernels' results of each program, and has one worker rerun the mismatches. The
 * two VMs have different histories, so most mismatches mean nothing.
 */
public final class BehaviourChecker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(BehaviourChecker.class);

  /** Fuzzing gets this much time for each second of reruns, before a new group near the patch. */
  private static final double REST = 1;

  /** The same before any other group, which keeps those to a tenth of the time. */
  private static final double LONG_REST = 9;

  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  private final Lab lab;
  private final int reruns;
  private final Consumer<Program> onChange;
  private final Backlog backlog;
  private final Changes changes;
  private final Counters counters = new Counters();
  private final TimeSpent time;
  private final Thread worker;
  private volatile BiConsumer<Side, Crash> onCrash =
      (side, crash) ->
          log.warn("the {} kernel crashed in a rerun: {}", side.label(), crash.report().title());

  private BehaviourChecker(Lab lab, int reruns, Consumer<Program> onChange) {
    this.onChange = onChange;
    this.lab = lab;
    this.reruns = reruns;
    time = new TimeSpent(lab.clock());
    backlog = new Backlog(lab.clock());
    changes = new Changes(lab);
    worker = Thread.ofPlatform().name("behaviour checker").daemon().unstarted(this::work);
  }

  /**
   * Starts a checker for which {@code reruns} runs must agree at each step.
   *
   * @param onChange gets each confirmed program that runs changed code, up to the call that differs
   */
  public static BehaviourChecker start(Lab lab, int reruns, Consumer<Program> onChange) {
    if (reruns < 1) {
      throw new UserException("-rerun must be at least 1, not " + reruns);
    }
    BehaviourChecker checker = new BehaviourChecker(lab, reruns, onChange);
    checker.worker.start();
    return checker;
  }

  /**
   * Compares what a program gave on the two kernels. Never blocks.
   *
   * @param reachedPatch it ran changed code on the patched kernel, so a mismatch goes first
   */
  public void compare(Program program, Result patched, Result base, boolean reachedPatch) {
    if (patched.calls().size() != program.size() || base.calls().size() != program.size()) {
      return;
    }
    List<Difference> differences = Difference.between(program, patched, base);
    counters.compared(program, patched, base, differences);
    // Later differences usually follow from the first, unless that one is known noise.
    for (Difference difference : differences) {
      Program upToCall = new Program(program.calls().subList(0, difference.call() + 1));
      if (changes.countIfKnown(difference)
          || backlog.offer(
              new Mismatch(upToCall, difference, reachedPatch, lab.clock().seconds()))) {
        return;
      }
    }
  }

  /** Reports the calls that only one kernel supports. */
  public void compareSupport(MachineReport patched, MachineReport base) {
    reportSupport(Side.PATCHED, base.unsupportedCalls(), patched.unsupportedCalls());
    reportSupport(Side.BASE, patched.unsupportedCalls(), base.unsupportedCalls());
  }

  private void reportSupport(
      Side having, Map<Syscall, String> otherLacks, Map<Syscall, String> lacks) {
    Map<String, String> reasons = new TreeMap<>();
    otherLacks.forEach((call, why) -> reasons.put(call.name(), why));
    lacks.keySet().forEach(call -> reasons.remove(call.name()));
    if (!reasons.isEmpty()) {
      changes.addSupport(having, reasons);
    }
  }

  public BehaviourStatistics statistics() {
    return counters.snapshot();
  }

  /** The mismatches that are neither confirmed nor shown to be flaky. Also works after closing. */
  @Internal
  public List<OpenMismatch> unconfirmed() {
    return backlog.open();
  }

  /** The time that checks have taken so far. */
  @Internal
  public double secondsSpent() {
    return time.seconds();
  }

  /** Names who gets the crashes of VMs that a check has reserved. It must not block. */
  @Internal
  public void onCrash(BiConsumer<Side, Crash> listener) {
    onCrash = listener;
  }

  private void work() {
    try {
      while (true) {
        Mismatch mismatch = backlog.take();
        time.start();
        boolean held = false;
        try {
          held = changes.countIfKnown(mismatch.difference()) || confirm(mismatch);
          changes.flush();
        } catch (RuntimeException e) {
          log.warn("cannot rerun \"{}\": {}", mismatch.difference().title(), e.toString());
          log.debug("the failure was", e);
        } finally {
          double spent = time.stop();
          backlog.done(!held, spent * REST, held ? 0 : spent * LONG_REST);
        }
      }
    } catch (InterruptedException e) {
      log.debug("the behaviour checker has stopped");
    }
  }

  private boolean confirm(Mismatch mismatch) throws InterruptedException {
    boolean pairIsKnown = changes.withPairOf(mismatch.difference()).isPresent();
    Optional<Confirmation.Confirmed> change =
        new Confirmation(lab, reruns, (side, crash) -> onCrash.accept(side, crash))
            .confirm(mismatch, pairIsKnown);
    log.debug("{}: {}", mismatch.difference().title(), change.isPresent() ? "confirmed" : "flaky");
    counters.rerun(change.isPresent());
    change.ifPresent(confirmed -> changes.add(confirmed, mismatch.seenSeconds()));
    change
        .filter(Confirmation.Confirmed::reachesPatch)
        .map(found -> found.program().retainIndices(index -> index <= found.difference().call()))
        .ifPresent(onChange);
    return change.isPresent();
  }

  /**
   * Gives the groups that were never rerun up to {@code grace}, then closes the checker. The
   * kernels' executors must still be served meanwhile.
   */
  public void finish(Duration grace) throws InterruptedException {
    try {
      backlog.drain(grace);
    } finally {
      close();
    }
  }

  /** Stops at once. A mismatch that is not confirmed is no finding. */
  @Override
  public void close() {
    worker.interrupt();
    Uninterruptibles.joinUninterruptibly(worker, STOP_LIMIT);
    changes.flush();
  }
}
