package syzdiff.fuzzer.engine;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.corpus.Corpus;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.fuzzer.steering.Landscape;
import syzdiff.fuzzer.steering.Progress;
import syzdiff.fuzzer.steering.Seed;
import syzdiff.fuzzer.steering.Steering;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.mutation.Collider;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Turns what runs discover into triage, and what triage confirms into further jobs. */
final class Jobs implements AutoCloseable {
  /** Shorter programs are not worth minimising; the second limit holds away from the aim. */
  private static final int SHORT_PROGRAM = 3;

  private static final int SHORT_BACKGROUND_PROGRAM = 8;

  private static final int SMASHES = 25;

  /** They are slower than minimised seeds, which they must not crowd out. */
  private static final int MAX_WHOLE_SEEDS = 48;

  private static final int RACES = 5;
  private static final int BACKGROUND_SMASHES = 10;
  private static final int HINTS = 80;
  private static final int BACKGROUND_HINTS = 20;

  /** Jobs of one kind side by side for each VM, enough to fill its pipeline. */
  private static final int WORKERS_PER_VM = 3;

  /** So many that some always have a program waiting, or other work would take their share. */
  private static final int INTAKE_WORKERS_PER_VM = 32;

  /** Half of a pool's backlog; the rest is room for the candidates in flight. */
  private static final int MAX_INTAKE = 1000;

  /** The ranks of one kind of progress. */
  private static final int TIER = 1000;

  /** After every kind of progress. */
  private static final int LAST_TIER = 5;

  private final AtomicInteger wholeSeeds = new AtomicInteger();
  private final AtomicInteger workingProbes = new AtomicInteger();
  private final FuzzerSetup setup;
  private final Steering steering;
  private final Corpus corpus;
  private final FuzzerListener listener;
  private final Function<Activity, ProgramExecutor> lanes;
  private final Supplier<Explorer> explorer;
  private final HintsJob hints = new HintsJob();
  private final HintsJob otherHints = new HintsJob();
  private final Set<Route> faulted = ConcurrentHashMap.newKeySet();
  private final Multiset<Syscall> raced = ConcurrentHashMultiset.create();
  private final JobPool triages;

  // Each kind of follow-up has workers of its own, so that a backlog of one starves no other.
  private final JobPool hinting;
  private final JobPool diverging;
  private final JobPool sweeping;
  private final JobPool failing;
  private final JobPool varying;

  private final JobPool background;
  private final JobPool intake;
  private final Crossover crossover;
  private final DivergenceFollowUps divergences;
  private final FaultFollowUps faults;
  private final ExtremesJob extremes;

  Jobs(
      FuzzerSetup setup,
      Steering steering,
      Corpus corpus,
      Crossover crossover,
      FuzzerListener listener,
      Function<Activity, ProgramExecutor> lanes,
      Supplier<Explorer> explorer,
      Dice dice) {
    this.setup = setup;
    this.steering = steering;
    this.corpus = corpus;
    this.listener = listener;
    this.lanes = lanes;
    this.explorer = explorer;
    int workers = WORKERS_PER_VM * setup.vms();
    this.triages = new JobPool("triage", workers, dice);
    this.hinting = new JobPool("hints", 2 * setup.vms(), dice);
    this.diverging = new JobPool("divergences", 2 * setup.vms(), dice);
    this.sweeping = new JobPool("extremes", setup.vms(), dice);
    this.failing = new JobPool("faults", setup.vms(), dice);
    this.varying = new JobPool("variants", setup.vms(), dice);
    this.background = new JobPool("background", workers, dice);
    this.intake = new JobPool("intake", INTAKE_WORKERS_PER_VM * setup.vms(), dice);
    this.crossover = crossover;
    ProgramExecutor executor = lanes.apply(Activity.FOLLOW_UP);
    this.divergences =
        new DivergenceFollowUps(
            steering, crossover, explorer, diverging.givingWay(executor), diverging);
    this.faults =
        new FaultFollowUps(
            steering, crossover, failing.givingWay(executor), failing, divergences::tryUses);
    this.extremes = new ExtremesJob(sweeping.givingWay(executor));
  }

  /** Whether more candidates can run without the triage of earlier ones being dropped. */
  boolean takesCandidates() {
    return intake.pending() < MAX_INTAKE;
  }

  /**
   * Queues the triage of one call, if it did anything new.
   *
   * @param stored the program is from a corpus. With no aim, taking that in comes first.
   */
  void consider(
      Candidate found,
      boolean stored,
      int call,
      Result result,
      Progress progress,
      int[] newSignal) {
    Program program = found.program();
    boolean breakthrough = progress.kind() == Progress.Kind.BREAKTHROUGH;
    Goal goal;
    if (!progress.features().isEmpty()) {
      goal = new Goal.Reach(steering, progress.features());
    } else if (breakthrough) {
      goal = new Goal.Reach(steering, steering.features(result, call));
    } else if (newSignal.length > 0) {
      goal = new Goal.Signal(newSignal);
    } else {
      return;
    }
    if (stored && !steering.aimed()) {
      intake.submit(-goal.size(), dice -> triageElsewhere(Activity.CANDIDATES, found, call, goal));
    } else if (progress.kind() == Progress.Kind.ELSEWHERE) {
      background.submit(
          -goal.size(), dice -> triageElsewhere(Activity.BACKGROUND, found, call, goal));
    } else {
      int rank = rank(progress, goal);
      boolean minimize = breakthrough || program.size() > SHORT_PROGRAM;
      triages.submit(rank, dice -> triageNear(program, call, goal, minimize, rank));
    }
  }

  DivergenceFollowUps divergences() {
    return divergences;
  }

  /** As a job of hints, but with the comparisons that another kernel makes. */
  void solve(ProgramExecutor other, Program program, int call, LongFunction<OptionalInt> rank) {
    ProgramExecutor here = lanes.apply(Activity.FOLLOW_UP);
    ProgramExecutor executor =
        (each, options) ->
            (options.collect() == Collect.COMPARISONS ? other : here).run(each, options);
    hint(otherHints, executor, program, call, rank, 0);
  }

  /** The rest of the comparisons wait until no program has promising ones left. */
  private void hint(
      HintsJob job,
      ProgramExecutor lane,
      Program program,
      int call,
      LongFunction<OptionalInt> order,
      int rank) {
    ProgramExecutor executor = hinting.givingWay(lane);
    hinting.submit(
        rank,
        dice -> job.run(dice, executor, program, call, order, HINTS, HintsJob.Scope.PROMISING));
    hinting.submit(
        LAST_TIER * TIER + rank,
        dice -> job.run(dice, executor, program, call, order, HINTS, HintsJob.Scope.ALL));
  }

  /** By kind, with new watched points before mere new edges, and then by distance. */
  private static int rank(Progress progress, Goal goal) {
    int tier =
        switch (progress.kind()) {
          case BREAKTHROUGH -> 0;
          case AT_TARGET -> goal instanceof Goal.Reach ? 1 : 3;
          case NEAR, ELSEWHERE -> goal instanceof Goal.Reach ? 2 : 4;
        };
    return TIER * tier + Math.min(progress.distance(), TIER - 1);
  }

  int pending() {
    return pools().mapToInt(JobPool::pending).sum();
  }

  private Stream<JobPool> pools() {
    return Stream.of(triages, hinting, diverging, sweeping, failing, varying, background, intake);
  }

  private void triageNear(Program program, int call, Goal goal, boolean minimize, int rank)
      throws InterruptedException {
    Optional<Triage.Triaged> confirmed =
        new Triage(triages.givingWay(lanes.apply(Activity.TRIAGE)), true)
            .run(program, call, goal, minimize);
    if (confirmed.isEmpty()) {
      if (goal instanceof Goal.Reach reach) {
        steering.unconfirmed(reach.features());
      }
      return;
    }
    Triage.Triaged triaged = confirmed.get();
    admit(triaged);
    int unreached = steering.unreached().size();
    Seed seed = steering.adopt(triaged.program(), triaged.call(), triaged.result());
    if (steering.unreached().size() < unreached) {
      crossover.addDonor(seed.program(), seed.anchor(), Crossover.Reason.NEW_TARGET);
    }
    followUp(seed, triaged, rank);
    sweepExtremes(triaged.program(), entering(triaged.result()), rank);
  }

  /**
   * Triage keeps only the calls that reach the patch. A first program also uses what they set up,
   * which is where most bugs fire, so it becomes a seed as it is too.
   */
  void keepWhole(Dice dice, Program program, Result result) {
    Landscape landscape = steering.landscape();
    if (!result.answered()) {
      return;
    }
    List<Integer> entering = entering(result);
    crossover.addHost(program, entering);
    sweepExtremes(program, entering, 0);
    List<Integer> reaching =
        IntStream.range(0, program.size())
            .filter(call -> landscape.hitsTarget(result.calls().get(call).watched()))
            .boxed()
            .toList();
    if (reaching.isEmpty()
        || result.calls().stream().allMatch(call -> call.signal().length == 0)
        || wholeSeeds.incrementAndGet() > MAX_WHOLE_SEEDS) {
      return;
    }
    int anchor = dice.pick(reaching);
    Seed seed = steering.adopt(program, anchor, result);
    if (reaching.stream().anyMatch(call -> !faulted.contains(route(program, call, result)))) {
      followUp(seed, new Triage.Triaged(program, anchor, result), 0);
    }
  }

  /** The calls of a run that entered a changed function. */
  private List<Integer> entering(Result result) {
    return IntStream.range(0, result.calls().size())
        .filter(
            call -> steering.landscape().entersChangedFunction(result.calls().get(call).watched()))
        .boxed()
        .toList();
  }

  private void sweepExtremes(Program program, List<Integer> entering, int rank) {
    if (!entering.isEmpty()) {
      sweeping.submit(Integer.MIN_VALUE, dice -> extremes.fill(program, entering::contains));
      sweeping.submit(rank, dice -> extremes.named(program, explorer.get().generator().mentions()));
      sweeping.submit(rank + 1, dice -> extremes.others(program, entering::contains));
    }
  }

  private Route route(Program program, int call, Result result) {
    return new Route(
        program.call(call).syscall(),
        steering.landscape().path(result.calls().get(call).watched()));
  }

  private void followUp(Seed seed, Triage.Triaged triaged, int rank) {
    ProgramExecutor executor = lanes.apply(Activity.FOLLOW_UP);
    Landscape landscape = steering.landscape();
    Program kept = triaged.program();
    for (int each = 0; each < kept.size(); each++) {
      int victim = each;
      Route route = route(kept, victim, triaged.result());
      if (route.path() != 0 && faulted.add(route) && setup.abilities().faultInjection()) {
        // A pseudo-call makes many system calls, and few of their allocations concern the patch.
        int later = route.call().callName().startsWith("syz_") ? 1 : -1;
        faults.failAllocations(kept, victim, rank + later);
      }
    }
    if (setup.abilities().severalCpus()) {
      race(executor, seed, triaged.result().calls().get(seed.anchor()));
    }
    if (setup.abilities().comparisons()) {
      hint(hints, executor, kept, triaged.call(), landscape::distanceAround, rank);
    }
    varying.submit(
        rank + 1,
        dice -> {
          for (int i = 0; i < SMASHES; i++) {
            executor.run(explorer.get().vary(dice, kept, seed.anchor()), RunOptions.FUZZ);
          }
        });
  }

  /** Fails each step of a probe that works. Each further device has less to add. */
  void failProbe(Program probe) {
    if (setup.abilities().faultInjection()) {
      faults.failAllocations(probe, DeviceCalls.PROBE, TIER * workingProbes.getAndIncrement());
    }
  }

  void start(DriverJob job) {
    intake.submit(0, dice -> job.run());
  }

  /** Races a call that works in changed code against itself and its company; ever less often. */
  private void race(ProgramExecutor executor, Seed seed, CallResult anchor) {
    if (anchor.succeeded()
        && steering.landscape().entersChangedFunction(anchor.watched())
        && Integer.bitCount(1 + raced.add(seed.program().call(seed.anchor()).syscall(), 1)) == 1) {
      varying.submit(
          0,
          dice -> {
            for (int i = 0; i < RACES; i++) {
              executor.run(Collider.selfRace(dice, seed.program(), seed.anchor()), RunOptions.FUZZ);
              executor.run(Collider.collide(dice, seed.program(), seed.anchor()), RunOptions.FUZZ);
            }
          });
    }
  }

  private void triageElsewhere(Activity activity, Candidate found, int call, Goal goal)
      throws InterruptedException {
    Program program = found.program();
    ProgramExecutor executor = lanes.apply(Activity.BACKGROUND);
    boolean minimize = !found.minimized() && program.size() > SHORT_BACKGROUND_PROGRAM;
    Optional<Triage.Triaged> confirmed =
        new Triage(lanes.apply(activity), steering.aimed()).run(program, call, goal, minimize);
    if (confirmed.isEmpty() || !admit(confirmed.get()) || found.smashed()) {
      return;
    }
    Triage.Triaged triaged = confirmed.get();
    // Ranked like a triage with a handful of new edges: after the big finds, before the crumbs.
    background.submit(
        -BACKGROUND_SMASHES,
        dice -> {
          for (int i = 0; i < BACKGROUND_SMASHES; i++) {
            executor.run(explorer.get().smash(dice, triaged.program()), RunOptions.FUZZ);
          }
          if (setup.abilities().comparisons()) {
            hints.run(
                dice,
                executor,
                triaged.program(),
                triaged.call(),
                address -> OptionalInt.of(Integer.MAX_VALUE),
                BACKGROUND_HINTS,
                HintsJob.Scope.ALL);
          }
        });
  }

  private boolean admit(Triage.Triaged triaged) {
    long[] coverage = triaged.coverage();
    Optional<Input> input =
        corpus.add(triaged.program(), triaged.call(), triaged.callResult().signal(), coverage);
    input.ifPresent(added -> listener.admitted(added, coverage));
    return input.isPresent();
  }

  @Override
  public void close() {
    pools().forEach(JobPool::close);
  }
}
