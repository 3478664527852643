package syzdiff.fuzzer.engine;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.fuzzer.corpus.Corpus;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.fuzzer.corpus.SignalSet;
import syzdiff.fuzzer.steering.Steering;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.random.Dice;

/** Keeps the {@link Explorer} up to date with what the runs have shown, on a thread of its own. */
final class Tuner implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Tuner.class);

  /** Programs between two updates of the call weights; the other periods count these rounds. */
  private static final int ROUND = 50;

  private static final int REROUTE_ROUNDS = 10;
  private static final int LEARN_ROUNDS = 40;
  private static final int HOUSEKEEPING_ROUNDS = 4000;

  /** Housekeeping forgets one edge in this many. */
  private static final int ROTATION = 50;

  /** While some targets are reached and others not, the others' share falls within these bounds. */
  private static final double MAX_APPROACH_SHARE = 0.65;

  private static final double MIN_APPROACH_SHARE = 0.25;

  /** Rounds with no new target after which that share has halved. */
  private static final double PATIENCE_ROUNDS = 60;

  private final FuzzerSetup setup;
  private final Steering steering;
  private final Corpus corpus;
  private final Crossover crossover;
  private final SignalSet knownSignal;
  private final WorkingCreators creators;
  private final FuzzerListener listener;
  private final Dice dice;
  private final Semaphore finished = new Semaphore(0);
  private final Thread thread;
  private volatile Explorer explorer;

  // These belong to the tuner's thread.
  private CallPriorities priorities;
  private LongSet watched;
  private int unreached;
  private int stalledRounds;

  Tuner(
      FuzzerSetup setup,
      Steering steering,
      Corpus corpus,
      Crossover crossover,
      SignalSet knownSignal,
      WorkingCreators creators,
      FuzzerListener listener,
      Dice dice) {
    this.setup = setup;
    this.steering = steering;
    this.corpus = corpus;
    this.crossover = crossover;
    this.knownSignal = knownSignal;
    this.creators = creators;
    this.listener = listener;
    this.dice = dice;
    this.priorities = CallPriorities.of(setup.target(), setup.enabled());
    this.unreached = setup.aim().targets().size();
    this.explorer = new Explorer(setup, steering, corpus, crossover, priorities, creators, 1);
    this.watched = steering.watched();
    listener.watch(watched);
    this.thread = Thread.ofVirtual().name("tuner").start(this::work);
  }

  Explorer explorer() {
    return explorer;
  }

  void programFinished() {
    finished.release();
  }

  private void work() {
    for (long round = 1; ; round++) {
      try {
        finished.acquire(ROUND);
        finished.drainPermits();
        tune(round);
      } catch (InterruptedException e) {
        return;
      } catch (RuntimeException e) {
        log.warn("could not update the aim: {}", e.toString(), e);
      }
    }
  }

  private void tune(long round) {
    int left = steering.unreached().size();
    boolean advanced = left < unreached;
    unreached = left;
    stalledRounds = advanced ? 0 : stalledRounds + 1;
    if (steering.aimed() && (advanced || round % REROUTE_ROUNDS == 0)) {
      steering.reroute(dice);
      LongSet needed = steering.watched();
      if (!watched.containsAll(needed)) {
        watched = needed;
        listener.watch(needed);
      }
    }
    if (round % HOUSEKEEPING_ROUNDS == 0) {
      corpus.minimize();
      knownSignal.forgetSome(dice, ROTATION);
    }
    if (round % LEARN_ROUNDS == 0) {
      priorities = priorities.learn(corpus.inputs().stream().map(Input::program).toList());
    }
    explorer =
        new Explorer(setup, steering, corpus, crossover, priorities, creators, approachShare());
  }

  private double approachShare() {
    if (unreached == 0) {
      return 0;
    } else if (unreached == setup.aim().targets().size()) {
      return 1;
    }
    return Math.max(MIN_APPROACH_SHARE, MAX_APPROACH_SHARE / (1 + stalledRounds / PATIENCE_ROUNDS));
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
