package syzdiff.repro.behaviour;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Dependencies;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.TimeSpent;

/**
 * Compares the two kernels' results of each program, and has one worker rerun the mismatches. The
 * two VMs have different histories, so most mismatches mean nothing.
 */
public final class BehaviourChecker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(BehaviourChecker.class);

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
   * @param onChange gets each program that runs changed code and keeps differing, up to that call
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
   * Compares what a program gave on the two kernels. Never blocks, and does nothing once the
   * checker is closed.
   *
   * @param reachedPatch it ran changed code on the patched kernel, so a mismatch goes first
   */
  public void compare(Program program, Result patched, Result base, boolean reachedPatch) {
    if (backlog.isClosed()
        || patched.calls().size() != program.size()
        || base.calls().size() != program.size()) {
      return;
    }
    List<Difference> differences = Difference.between(program, patched, base);
    counters.compared(program, patched, base, differences);
    // Later differences usually follow from the first, unless that one is known noise.
    for (Difference found : differences) {
      // Noise would get a group for each changed function that happened to run before it.
      BitSet related = new Dependencies(program.calls()).connectedTo(found.call());
      if (offer(program, found.locatedIn(patched, lab.patch(), related::get), reachedPatch)) {
        return;
      }
    }
  }

  /** Returns false if the difference is passed over as noise. */
  boolean offer(Program program, Difference difference, boolean reachedPatch) {
    Program upToCall = new Program(program.calls().subList(0, difference.call() + 1));
    return changes.countIfKnown(difference)
        || backlog.offer(
            new Mismatch(
                upToCall,
                difference,
                reachedPatch,
                changes.isMinor(difference),
                lab.clock().seconds()));
  }

  /** Reports the calls that base is seen to support, and the patched kernel is seen to lack. */
  public void compareSupport(MachineReport patched, MachineReport base) {
    Set<String> unknown = new HashSet<>();
    patched.unansweredCalls().forEach(call -> unknown.add(call.name()));
    base.unansweredCalls().forEach(call -> unknown.add(call.name()));
    Map<String, String> reasons = new TreeMap<>();
    patched.unsupportedCalls().forEach((call, why) -> reasons.put(call.name(), why));
    base.unsupportedCalls().keySet().forEach(call -> reasons.remove(call.name()));
    reasons.keySet().removeAll(unknown);
    changes.withdrawSupport(unknown);
    if (!reasons.isEmpty()) {
      changes.addLostCalls(reasons);
    }
  }

  /** No check starts while the condition holds, but in the grace period. */
  @Internal
  public void yieldTo(BooleanSupplier crashIsOpen) {
    backlog.yieldTo(crashIsOpen);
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
        Backlog.Ending ending = Backlog.Ending.CUT_SHORT;
        try {
          ending =
              changes.countIfKnown(mismatch.difference())
                  ? Backlog.Ending.CONFIRMED
                  : check(mismatch);
          changes.flush();
        } catch (RuntimeException e) {
          ending = Backlog.Ending.FAILED;
          log.warn(
              "cannot check \"{}\": {}",
              mismatch.difference().title(),
              e instanceof AbandonedException known ? known.reason() : e.toString());
          log.debug("the failure was", e);
        } finally {
          log.debug(
              "{}: {} after {} s", mismatch.difference().title(), ending, Math.round(time.stop()));
          backlog.done(ending);
        }
      }
    } catch (InterruptedException e) {
      log.debug("the behaviour checker has stopped");
    }
  }

  private Backlog.Ending check(Mismatch mismatch) throws InterruptedException {
    Confirmation confirmation =
        new Confirmation(
            lab, reruns, backlog, mismatch, (side, crash) -> onCrash.accept(side, crash));
    switch (confirmation.run(changes.hasPairOf(mismatch.difference()))) {
      case Confirmation.Confirmed change -> {
        counters.rerun(true);
        changes.add(change, mismatch);
        if (change.reachesPatch()) {
          onChange.accept(
              change.program().retainIndices(index -> index <= change.difference().call()));
        }
        return Backlog.Ending.CONFIRMED;
      }
      case Confirmation.Postponed(Program program) -> {
        onChange.accept(program);
        return Backlog.Ending.POSTPONED;
      }
      case Confirmation.Unconfirmed(Backlog.Ending ending) -> {
        if (ending == Backlog.Ending.FLAKY) {
          counters.rerun(false);
        }
        return ending;
      }
    }
  }

  /**
   * Gives the open mismatches in changed code up to {@code grace}, and the others none, then closes
   * the checker. The kernels' executors must still be served meanwhile.
   */
  public void finish(Duration grace) throws InterruptedException {
    try {
      backlog.drain(grace);
    } finally {
      close();
    }
  }

  /** Stops at once. What is not decided stays in {@link #unconfirmed}. */
  @Override
  public void close() {
    backlog.close();
    worker.interrupt();
    Uninterruptibles.joinUninterruptibly(worker, STOP_LIMIT);
    changes.flush();
  }
}
