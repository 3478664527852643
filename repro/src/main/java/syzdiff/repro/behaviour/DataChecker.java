package syzdiff.repro.behaviour;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.repro.behaviour.Reruns.Pair;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.TimeSpent;
import syzdiff.repro.output.ReadBack;
import syzdiff.repro.output.ReturnedData;
import syzdiff.repro.output.ReturnedData.FieldAt;

/**
 * Has one worker run a sample of the programs that reach the patch on both kernels, and compare
 * what their calls write to memory.
 */
@Internal
public final class DataChecker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(DataChecker.class);

  /** Of the patched VM's time, for all but the proof of a finding. */
  private static final double SHARE = 0.08;

  /** The longest that it may work without a rest, from time that it has saved up. */
  private static final double MAX_BURST_SECONDS = 3;

  /** One long trail that leads nowhere must not end the check for every changed function. */
  private static final double MAX_REST_SECONDS = 45;

  /** Most crashes come early, and a proof takes the VMs for several boots. */
  private static final double FIRST_PROOF_SECONDS = 45;

  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  /** One failure can be a crash that fuzzing caused. */
  private static final int MAX_FAILURES = 2;

  /** A new process costs many runs in a reused one, but there noise can hide a field for long. */
  private static final int NEW_PROCESS_EVERY = 10;

  private final Lab lab;
  private final int runsPerStep;
  private final ReadBack readBack;
  private final BehaviourChecker behaviour;
  private final BooleanSupplier crashIsOpen;
  private final Dice dice;
  private final DataSamples samples;
  private final DataFindings findings;
  private final DataScreen screen;
  private final DataScreen reusedScreen;

  private final TimeSpent proving;
  private final double startedAt;
  private final AtomicLong programs = new AtomicLong();
  private final Thread worker =
      Thread.ofPlatform().name("data checker").daemon().unstarted(this::work);
  private volatile BiConsumer<Side, Crash> onCrash = (side, crash) -> {};
  private volatile @Nullable OpenMismatch open;
  private volatile @Nullable OpenMismatch failed;
  private volatile boolean ending;
  private double readyAt;

  private DataChecker(
      Lab lab,
      int runsPerStep,
      ReadBack readBack,
      BehaviourChecker behaviour,
      BooleanSupplier crashIsOpen) {
    this.behaviour = behaviour;
    this.lab = lab;
    this.runsPerStep = runsPerStep;
    this.readBack = readBack;
    this.crashIsOpen = crashIsOpen;
    dice = lab.dice().fork();
    samples = new DataSamples(lab.patch());
    findings = new DataFindings(lab);
    screen = new DataScreen(findings);
    reusedScreen = new DataScreen(findings);
    proving = new TimeSpent(lab.clock());
    startedAt = lab.clock().seconds();
    readyAt = startedAt;
  }

  /**
   * @param behaviour gets the added calls that fail, or return, in another way
   * @param crashIsOpen while it holds, the checker runs nothing
   */
  public static DataChecker start(
      Lab lab,
      int runsPerStep,
      ReadBack readBack,
      BehaviourChecker behaviour,
      BooleanSupplier crashIsOpen) {
    DataChecker checker = new DataChecker(lab, runsPerStep, readBack, behaviour, crashIsOpen);
    checker.worker.start();
    return checker;
  }

  /** Takes a run of the patched kernel that reached the patch. Never blocks. */
  public void offer(Program program, Result result) {
    samples.offer(program, result);
  }

  /** Names who gets the crashes of VMs that a proof has reserved. It must not block. */
  public void onCrash(BiConsumer<Side, Crash> listener) {
    onCrash = listener;
  }

  /** How many programs have had their data compared. */
  public long programs() {
    return programs.get();
  }

  /** What held beside the fuzzing, and is neither proven nor ruled out. */
  public List<OpenMismatch> unconfirmed() {
    return Stream.of(open, failed).filter(Objects::nonNull).toList();
  }

  /** The time for which proofs have had the VMs. */
  public double secondsSpent() {
    return proving.seconds();
  }

  private void work() {
    try {
      while (!ending) {
        Optional<DataSamples.Reaching> next =
            crashIsOpen.getAsBoolean() || lab.clock().seconds() < readyAt
                ? Optional.empty()
                : samples.next();
        if (next.isEmpty()) {
          Thread.sleep(POLL);
        } else {
          check(next.get());
        }
      }
    } catch (InterruptedException e) {
      log.debug("the data checker has stopped");
    }
  }

  private void check(DataSamples.Reaching whole) throws InterruptedException {
    Reruns reruns = reruns(() -> ending || crashIsOpen.getAsBoolean());
    boolean found = false;
    double provingBefore = proving.seconds();
    try {
      found = examine(perhapsCut(whole), new DataTrial(lab.patch(), reruns, runsPerStep));
    } catch (AbandonedException e) {
      log.debug("a comparison of data was given up: {}", e.reason());
    } catch (RuntimeException e) {
      log.warn("cannot compare the data of a program: {}", e.toString());
      log.debug("the failure was", e);
    }
    samples.spent(whole, reruns.patchedSeconds() + proving.seconds() - provingBefore);
    if (!found) {
      charge(reruns.patchedSeconds());
    }
  }

  /** Returns whether it led to a finding. Most samples end with one run in a reused process. */
  private boolean examine(DataSamples.Reaching drawn, DataTrial trial) throws InterruptedException {
    double seenAt = lab.clock().seconds();
    DataSamples.Reaching sample = drawn.with(readBack.after(drawn.program(), drawn.call(), dice));
    Pair<ReturnedData> quick = trial.onBoth(sample.program(), Symptom.WITH_DATA.withFresh(false));
    screen.ranPlain(sample, quick.patched());
    boolean poison = screen.wantsPoison(sample, quick.patched());
    List<FieldAt> hints =
        reusedScreen.suspects(sample, quick, compareReturns(sample, quick, drawn.program().size()));
    if (programs.getAndIncrement() % NEW_PROCESS_EVERY != 0 && hints.isEmpty() && !poison) {
      return false;
    }
    FreshRun fresh = poison ? runPoisoned(drawn, sample, trial) : runPlain(drawn, sample, trial);
    DataSamples.Reaching full = fresh.sample();
    Program program = full.program();
    Pair<ReturnedData> run = fresh.run();
    List<FieldAt> suspects =
        screen.suspects(full, run, compareReturns(full, run, fresh.fuzzedCalls()));
    if (!suspects.isEmpty()) {
      Optional<DataTrial.Candidate> candidate = trial.narrow(program, run, suspects);
      log.debug(
          "{} of {} and {} more fields differ: {}",
          suspects.getFirst().name(),
          program.call(suspects.getFirst().call()).syscall(),
          suspects.size() - 1,
          candidate.map(held -> held.difference().title()).orElse("noise"));
      if (candidate.isPresent() && prove(candidate.get(), seenAt)) {
        return true;
      }
    }
    reusedScreen.dismiss(sample, quick, hints);
    screen.dismiss(full, run, suspects);
    return false;
  }

  /** A sample's run in a new process. Fuzzing has run only its first {@code fuzzedCalls}. */
  private record FreshRun(DataSamples.Reaching sample, Pair<ReturnedData> run, int fuzzedCalls) {}

  private FreshRun runPlain(
      DataSamples.Reaching drawn, DataSamples.Reaching sample, DataTrial trial)
      throws InterruptedException {
    Pair<ReturnedData> run = trial.onBoth(sample.program());
    screen.ranPlain(sample, run.patched());
    return new FreshRun(sample, run, drawn.program().size());
  }

  /** Filling the heap takes far longer than the calls, so such a run reads back much more. */
  private FreshRun runPoisoned(
      DataSamples.Reaching drawn, DataSamples.Reaching sample, DataTrial trial)
      throws InterruptedException {
    DataSamples.Reaching full = sample.with(readBack.atOnce(sample.program(), sample.call(), dice));
    ReturnedData base = runPlain(drawn, full, trial).run().base();
    ReturnedData patched = trial.onPatched(full.program(), Symptom.POISON.options(1).getFirst());
    screen.ranPoisoned(sample, patched);
    return new FreshRun(full, new Pair<>(patched, base), drawn.call() + 1);
  }

  /**
   * Returns the first call that returns otherwise. Fuzzing has seen that only if it is one of the
   * first {@code fuzzedCalls}.
   */
  private int compareReturns(DataSamples.Reaching sample, Pair<ReturnedData> run, int fuzzedCalls) {
    Program program = sample.program();
    for (Difference difference :
        Difference.between(program, run.patched().result(), run.base().result())) {
      int call = difference.call();
      if (difference.patched().value() != null
          && difference.base().value() != null
          && run.base().usesNetlink(call)) {
        continue;
      }
      if (call >= fuzzedCalls) {
        behaviour.offer(program, difference.through(sample.functions()), true);
      }
      return call;
    }
    return program.size();
  }

  /** Later calls often undo what a call has set, so half the samples end with it. */
  private DataSamples.Reaching perhapsCut(DataSamples.Reaching sample) {
    return dice.oneIn(2)
        ? sample.with(sample.program().retainIndices(index -> index <= sample.call()))
        : sample;
  }

  /** Returns whether it became a finding, or part of one. */
  private boolean prove(DataTrial.Candidate candidate, double seenAt) throws InterruptedException {
    DataDifference difference = candidate.difference();
    if (findings.hasExample(
        difference.callName(), difference.functions(), difference.symptom() == Symptom.POISON)) {
      return false;
    }
    open = new OpenMismatch(difference.title(), true, OpenMismatch.Cause.NOT_CHECKED);
    for (int failures = 0; failures < MAX_FAILURES; ) {
      while (mustWait() || (!ending && lab.clock().seconds() < startedAt + FIRST_PROOF_SECONDS)) {
        Thread.sleep(POLL);
      }
      AtomicBoolean yielded = new AtomicBoolean();
      try {
        boolean proven =
            attemptProof(
                candidate,
                seenAt,
                () -> {
                  yielded.compareAndSet(false, mustWait());
                  return yielded.get();
                });
        open = null;
        return proven;
      } catch (AbandonedException e) {
        log.debug("the proof of \"{}\" was given up: {}", difference.title(), e.reason());
        failures += yielded.get() ? 0 : 1;
      }
    }
    failed = new OpenMismatch(difference.title(), true, OpenMismatch.Cause.CHECK_FAILED);
    open = null;
    return false;
  }

  private boolean attemptProof(
      DataTrial.Candidate candidate, double seenAt, BooleanSupplier cancelled)
      throws InterruptedException {
    boolean joins = findings.hostOf(candidate.difference()).isPresent();
    Optional<DataTrial.Proof> proof = Optional.empty();
    proving.start();
    try {
      proof = new DataTrial(lab.patch(), reruns(cancelled), runsPerStep).confirm(candidate, joins);
    } finally {
      double seconds = proving.stop();
      log.debug(
          "{}: {} after {} s",
          candidate.difference().title(),
          proof.isPresent() ? "proven" : "not proven",
          Math.round(seconds));
      if (proof.isEmpty() || joins) {
        charge(seconds);
      }
    }
    proof.ifPresent(held -> findings.add(held, seenAt));
    return proof.isPresent();
  }

  private boolean mustWait() {
    return !ending && crashIsOpen.getAsBoolean();
  }

  private void charge(double seconds) {
    readyAt = readyAfter(seconds, readyAt, lab.clock().seconds());
  }

  /** When the next sample is due, after one that took so many seconds and led nowhere. */
  static double readyAfter(double seconds, double wasReadyAt, double now) {
    double paidAt = Math.max(wasReadyAt, now - MAX_BURST_SECONDS / SHARE) + seconds / SHARE;
    return Math.min(paidAt, now + MAX_REST_SECONDS);
  }

  private Reruns reruns(BooleanSupplier cancelled) {
    Bench.Control control =
        new Bench.Control() {
          @Override
          public boolean isCancelled() {
            return cancelled.getAsBoolean();
          }

          @Override
          public boolean isHurried() {
            return true;
          }
        };
    return new Reruns(lab, control, (side, crash) -> onCrash.accept(side, crash));
  }

  /** Takes no more samples, gives an open proof up to {@code grace}, and closes. */
  public void finish(Duration grace) throws InterruptedException {
    ending = true;
    try {
      var unused = worker.join(grace);
    } finally {
      close();
    }
  }

  /** Stops at once. What is not decided stays in {@link #unconfirmed}. */
  @Override
  public void close() {
    ending = true;
    worker.interrupt();
    Uninterruptibles.joinUninterruptibly(worker, STOP_LIMIT);
  }
}
