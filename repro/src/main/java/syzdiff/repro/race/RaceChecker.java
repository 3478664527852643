package syzdiff.repro.race;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.PreemptionPoints;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.race.Schedules.Schedule;

/** Hears of every run on the patched kernel, and has one worker force races beside the fuzzing. */
@Internal
public final class RaceChecker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(RaceChecker.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
  private static final RunOptions COVERED = RunOptions.PLAIN.withCollect(Collect.COVERAGE);

  /** Most plain bugs crash sooner. The time is saved up meanwhile. */
  private static final Duration HEAD_START = Duration.ofSeconds(10);

  /** Each takes two short runs, and most turn out to be like an earlier one. */
  private static final int PAIRS_PER_STEP = 3;

  /** Calls that run the same code may yet have other objects. */
  private static final int PAIRS_PER_PATH = 2;

  /** A call does not always take the same path, but nearly always. */
  private static final int MAX_MISSES = 25;

  /**
   * @param targets the points of the changed functions, and of the readers of what they write
   * @param touchesLocking whether the patch touches locks, RCU, reference counts or frees
   * @param investigating whether a crash is being investigated, which the check must not delay
   */
  @Internal
  public record Setup(
      KernelBinary binary,
      LongSet changedPoints,
      LongSet targets,
      boolean touchesLocking,
      BooleanSupplier investigating,
      Consumer<String> notices) {}

  private final Lab lab;
  private final Setup setup;
  private final RaceCandidates candidates;
  private final Conflicts conflicts;

  /**
   * Those that stop the changed call. Each rival brings new places, which must not crowd it out.
   */
  private final Schedules ofChanged = new Schedules();

  private final Schedules ofRivals = new Schedules();
  private final Map<Long, PreemptionPoints.Point> points = new HashMap<>();
  private final Multiset<Integer> paths = HashMultiset.create();
  private final LongAdder stopped = new LongAdder();
  private final Thread worker =
      Thread.ofPlatform().name("race checker").daemon().unstarted(this::work);

  // These belong to the worker.
  private final RaceBudget budget;
  private int misses;

  public RaceChecker(Lab lab, Setup setup) {
    this.lab = lab;
    this.setup = setup;
    budget = new RaceBudget(setup.touchesLocking());
    candidates =
        new RaceCandidates(setup.changedPoints(), setup.targets(), lab.target().syscall("close"));
    conflicts = new Conflicts(setup.binary(), setup.changedPoints());
  }

  public void start() {
    worker.start();
  }

  /** Takes a run on the patched kernel. Never blocks for long. */
  public void observe(Program program, Result result) {
    if (worker.isAlive()) {
      candidates.offer(program, result);
    }
  }

  /** In how many programs a call was stopped, with another in its midst. */
  public long programs() {
    return stopped.sum();
  }

  private void work() {
    try {
      budget.start(lab.clock().seconds());
      lab.clock().sleep(HEAD_START);
      while (stopped.sum() > 0 || misses < MAX_MISSES) {
        if (!budget.allows(lab.clock().seconds())
            || setup.investigating().getAsBoolean()
            || !step()) {
          Thread.sleep(POLL);
        }
      }
      setup
          .notices()
          .accept(
              "Races were not forced, since no call could be stopped. That needs the sandbox none,"
                  + " and a kernel that review built or that has CONFIG_KPROBES.");
    } catch (InterruptedException e) {
      log.debug("the race checker has stopped");
    } catch (RuntimeException e) {
      log.debug("the race checker failed", e);
      setup.notices().accept("The race check failed, and did not go on: " + e);
    }
  }

  /** Returns whether there was anything to do. */
  private boolean step() throws InterruptedException {
    boolean worked = false;
    for (int i = 0; i < PAIRS_PER_STEP; i++) {
      Optional<CallPair> pair = candidates.take();
      if (pair.isPresent()) {
        plan(pair.get());
        worked = true;
      }
    }
    for (Schedules schedules : List.of(ofChanged, ofRivals)) {
      Optional<Schedule> schedule = schedules.take();
      if (schedule.isPresent()) {
        force(schedule.get());
        worked = true;
      }
    }
    return worked;
  }

  private void force(Schedule schedule) throws InterruptedException {
    CallPair pair = schedule.pair();
    Result result = run(pair.program(schedule.place()), RunOptions.PLAIN);
    boolean hit = result.answered() && result.calls().get(pair.victimIndex()).blocked();
    log.debug(
        "{} of rank {} at {} against {}: {} in {} ms, stopped: {}",
        pair.victim().syscall(),
        schedule.rank(),
        schedule.place().text(),
        pair.rival().syscall(),
        result.outcome(),
        result.elapsed().toMillis(),
        hit);
    if (result.outcome() == Result.Outcome.CRASHED) {
      stopped.increment();
      ofChanged.crashed(schedule);
      ofRivals.crashed(schedule);
    } else if (hit) {
      stopped.increment();
    } else {
      misses++;
    }
  }

  /** Runs the two calls in either order, since each may leave the other nothing to do. */
  private void plan(CallPair pair) throws InterruptedException {
    boolean itself = pair.victim().equals(pair.rival());
    Result forwards = run(pair.program(), COVERED);
    Result backwards = itself ? forwards : run(pair.swapped().program(), COVERED);
    if (!forwards.answered() || !backwards.answered()) {
      return;
    }
    CallResult own = forwards.calls().get(pair.victimIndex());
    CallResult other = backwards.calls().get(pair.victimIndex());
    Conflicts.Ranks ranks =
        conflicts.rank(Longs.concat(own.coverage(), own.watched()), other.coverage());
    if (paths.add(ranks.paths(), 1) >= PAIRS_PER_PATH) {
      return;
    }
    ofChanged.addAll(schedules(pair, ranks.own()));
    if (!itself) {
      ofRivals.addAll(schedules(pair.swapped(), ranks.other()));
    }
  }

  private List<Schedule> schedules(CallPair pair, Map<Long, Integer> ranks) {
    points.putAll(
        PreemptionPoints.at(
            setup.binary(),
            ranks.keySet().stream().filter(at -> !points.containsKey(at)).toList()));
    List<Schedule> planned = new ArrayList<>();
    ranks.forEach((address, rank) ->
        Optional.ofNullable(points.get(address))
            .ifPresent(point -> planned.add(new Schedule(rank, point.preemption(), pair))));
    return planned;
  }

  private Result run(Program program, RunOptions options) throws InterruptedException {
    double sent = lab.clock().seconds();
    Result result = lab.patched().executor().run(program, options);
    budget.charge(result, lab.clock().seconds() - sent);
    return result;
  }

  @Override
  public void close() {
    worker.interrupt();
    Uninterruptibles.joinUninterruptibly(worker, STOP_LIMIT);
  }
}
