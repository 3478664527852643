package syzdiff.fuzzer.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.request.Source;
import syzdiff.fuzzer.corpus.Corpus;
import syzdiff.fuzzer.corpus.SignalSet;
import syzdiff.fuzzer.queue.PlainQueue;
import syzdiff.fuzzer.queue.Share;
import syzdiff.fuzzer.queue.Sources;
import syzdiff.fuzzer.steering.AimedChooser;
import syzdiff.fuzzer.steering.Progress;
import syzdiff.fuzzer.steering.Steering;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

/** An endless source of requests that learns from their results. */
public final class Fuzzer implements Source, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Fuzzer.class);

  /** Attempts to make a program that the throttle admits, before one is run regardless. */
  private static final int MAX_ATTEMPTS = 20;

  /** The probe takes one in this many of its turns after a target has been reached. */
  private static final int LATE_PROBE = 12;

  private final FuzzerSetup setup;
  private final Corpus corpus;
  private final Steering steering;
  private final SignalSet knownSignal = new SignalSet();
  private final Throttle throttle;
  private final Queue<Program> seeds = new ConcurrentLinkedQueue<>();

  private final Queue<Candidate> candidates = new ConcurrentLinkedQueue<>();
  private final Map<Request, Candidate> origins = new ConcurrentHashMap<>();
  private final WorkingCreators creators;
  private final Map<Activity, PlainQueue> lanes = new EnumMap<>(Activity.class);
  private final Multiset<Activity> spent = ConcurrentHashMultiset.create();
  private final Tuner tuner;
  private final Jobs jobs;
  private final Source schedule;

  private final Probe probe;
  private volatile @Nullable DriverJob driverJob;
  private volatile boolean driverRuns;

  @GuardedBy("this")
  private final Dice dice;

  public Fuzzer(FuzzerSetup setup, FuzzerListener listener, Dice dice) {
    this.setup = setup;
    this.dice = dice;
    this.throttle = new Throttle(dice.fork());
    this.corpus = new Corpus(setup.aim().areas());
    this.steering = new Steering(setup.aim(), setup.routes(), setup.calls());
    this.creators = new WorkingCreators(setup.target());
    Crossover crossover = new Crossover();
    this.tuner =
        new Tuner(setup, steering, corpus, crossover, knownSignal, creators, listener, dice.fork());
    this.probe = new Probe(setup.calls(), tuner.explorer().chooser(), dice);
    this.schedule =
        Sources.shared(Arrays.stream(Activity.values()).map(this::share).toArray(Share[]::new));
    this.jobs =
        new Jobs(
            setup,
            steering,
            corpus,
            crossover,
            listener,
            this::executor,
            tuner::explorer,
            dice.fork());
  }

  private Share share(Activity activity) {
    Source source =
        switch (activity) {
          case SEEDS -> this::nextSeed;
          case CANDIDATES -> candidateSource();
          case PROBE -> this::nextProbe;
          case EXPLORE -> () -> request(explore());
          case TRIAGE, FOLLOW_UP, BACKGROUND, DRIVERS ->
              lanes.computeIfAbsent(activity, key -> new PlainQueue());
        };
    return new Share(
        Sources.tee(source, request -> spent.add(activity)), activity.share(steering.aimed()));
  }

  /** Queues programs that are known to come near the aim. They run before all else, in order. */
  public void addSeeds(List<Program> programs) {
    seeds.addAll(programs);
  }

  /**
   * Queues programs that each start by binding a driver to a new device. The rest of each becomes a
   * seed with every device that the driver accepts.
   */
  @Internal
  public void addDriverSeeds(List<Program> programs, LongPredicate inDriver) {
    if (programs.isEmpty()) {
      return;
    }
    DriverJob job =
        new DriverJob(
            // Once the driver runs, the search for its other devices is one job among others.
            (program, options) ->
                executor(driverRuns ? Activity.TRIAGE : Activity.DRIVERS).run(program, options),
            programs,
            inDriver,
            use -> {
              seeds.add(use);
              steering.addDeviceUse(use);
            },
            probe -> {
              driverRuns = true;
              throttle.trust(probe);
              jobs.failProbe(probe);
            });
    driverJob = job;
    jobs.start(job);
  }

  /** Queues programs to be tried as they are, those with the most promising calls first. */
  public void addCandidates(List<Candidate> more) {
    AimedChooser chooser = tuner.explorer().chooser();
    IdentityHashMap<Candidate, Double> promise = new IdentityHashMap<>();
    for (Candidate each : more) {
      promise.put(
          each, each.program().syscalls().stream().mapToDouble(chooser::weight).max().orElse(0));
    }
    more.stream()
        .sorted(Comparator.comparingDouble(each -> -promise.getOrDefault(each, 0.0)))
        .forEachOrdered(candidates::add);
  }

  /** Reports a program whose crash is of no more interest, so that its like run less often. */
  public void throttle(Program program) {
    throttle.crashed(program);
  }

  /**
   * Takes the results of a program that reached the aim, here and on another kernel. Where they
   * part, the changed code has let a new state come about, though maybe by no new path.
   */
  public void compared(Program program, Result here, Result there) {
    for (int call = 0;
        call < program.size() && program.call(call).properties().equals(CallProperties.NONE);
        call++) {
      CallResult ours = here.calls().get(call);
      CallResult theirs = there.calls().get(call);
      if (ours.state() != theirs.state() || ours.blocked() || theirs.blocked()) {
        return;
      } else if (ours.errno() != theirs.errno()) {
        jobs.divergences().diverged(program, call, ours.errno(), theirs.errno());
        return;
      }
    }
  }

  /** Takes a program whose last call the two kernels are proven to answer differently. */
  public void pursue(Program program) {
    pursue(program, program.size() - 1);
  }

  /** Takes a program of which base treats this call apart. The calls after it stay. */
  @Internal
  public void pursue(Program program, int call) {
    steering.addDivergent(program, call);
    jobs.divergences().follow(program, call);
  }

  /**
   * Tries a call with the values that another kernel compares its arguments against. A check that
   * only base has leaves no trace here.
   *
   * @param rank orders the comparisons by their address there, and leaves out those with no rank
   */
  @Internal
  public void solve(
      ProgramExecutor other, Program program, int call, LongFunction<OptionalInt> rank) {
    if (setup.abilities().comparisons()) {
      jobs.solve(other, program, call, rank);
    }
  }

  public Corpus corpus() {
    return corpus;
  }

  /** Candidates and jobs that have yet to finish. */
  public int pending() {
    return seeds.size() + candidates.size() + jobs.pending();
  }

  /** How many programs each activity has had. */
  public Map<Activity, Integer> spent() {
    Map<Activity, Integer> counts = new EnumMap<>(Activity.class);
    spent.forEachEntry(counts::put);
    return counts;
  }

  @Override
  public @Nullable Request next() {
    try {
      Request request = schedule.next();
      if (request != null) {
        request.whenDone(result -> learn(request, result));
      }
      return request;
    } catch (RuntimeException e) {
      log.warn("could not make a program: {}", e.toString(), e);
      return null;
    }
  }

  private @Nullable Request nextSeed() {
    Request request = request(seeds.poll());
    if (request != null) {
      request.whenDone(result -> jobs.keepWhole(ownDice(), request.program(), result));
    }
    return request;
  }

  /** Once a way to the patch is known, further ways are worth less than trying that one. */
  private @Nullable Request nextProbe() {
    Dice own = ownDice();
    boolean wayKnown =
        driverJob != null || steering.unreached().size() < setup.aim().targets().size();
    return wayKnown && !own.oneIn(LATE_PROBE)
        ? null
        : request(probe.next(own, tuner.explorer().generator()));
  }

  /** Candidates run ahead of their triage, so that the best finds go first, but not far ahead. */
  private Source candidateSource() {
    return Sources.ordered(
        this::nextCandidate, lanes.computeIfAbsent(Activity.CANDIDATES, key -> new PlainQueue()));
  }

  private @Nullable Request nextCandidate() {
    Candidate candidate = jobs.takesCandidates() ? candidates.poll() : null;
    Request request = candidate == null ? null : request(candidate.program());
    if (request != null) {
      origins.put(request, candidate);
    }
    return request;
  }

  private @Nullable Request request(@Nullable Program program) {
    return program == null
        ? null
        : new Request(program, setup.abilities().coverage() ? RunOptions.FUZZ : RunOptions.PLAIN);
  }

  /** For one program, since several VMs may ask at once. */
  private synchronized Dice ownDice() {
    return dice.fork();
  }

  private Program explore() {
    Dice own = ownDice();
    Program program = tuner.explorer().next(own);
    for (int attempt = 1; attempt < MAX_ATTEMPTS && !throttle.admits(program); attempt++) {
      program = tuner.explorer().next(own);
    }
    return program;
  }

  private ProgramExecutor executor(Activity activity) {
    PlainQueue lane = requireNonNull(lanes.get(activity));
    return (program, options) ->
        activity == Activity.TRIAGE || activity == Activity.DRIVERS || throttle.admits(program)
            ? lane.run(program, options)
            : Result.unanswered(Result.Outcome.LOST);
  }

  private void learn(Request request, Result result) {
    Candidate stored = origins.remove(request);
    Candidate origin = Objects.requireNonNullElse(stored, Candidate.raw(request.program()));
    if (!result.answered()) {
      return;
    }
    Program program = request.program();
    throttle.ran(program);
    creators.observe(program, result);
    tuner.programFinished();
    DriverJob drivers = driverJob;
    if (drivers != null) {
      drivers.observe(program, result);
    }
    if (request.options().collect() == Collect.COVERAGE) {
      // Triage sees stray edges too. Noting them keeps them from being triaged in their turn.
      result.calls().forEach(call -> knownSignal.add(call.signal()));
    } else if (request.options().collect() == Collect.NEW_SIGNAL) {
      List<Progress> progress = steering.observe(program, result);
      for (int call = 0; call < progress.size(); call++) {
        int[] signal = result.calls().get(call).signal();
        if (call == progress.size() - 1) {
          signal = Ints.concat(signal, result.background().signal());
        }
        jobs.consider(
            origin, stored != null, call, result, progress.get(call), knownSignal.add(signal));
      }
    }
  }

  @Override
  public void close() {
    tuner.close();
    jobs.close();
    lanes.values().forEach(PlainQueue::close);
  }
}
