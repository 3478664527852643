package syzdiff.app.campaign;

import com.google.common.base.Stopwatch;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.evidence.Check;
import syzdiff.app.evidence.Checks;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.result.Options;
import syzdiff.app.result.Stats;
import syzdiff.app.store.AtomicFiles;
import syzdiff.describe.Inferred;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Source;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.fuzzer.engine.Fuzzer;
import syzdiff.fuzzer.engine.FuzzerListener;
import syzdiff.fuzzer.engine.FuzzerSetup;
import syzdiff.fuzzer.queue.Sources;
import syzdiff.kernel.config.BuildOptions;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachineReport;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;
import syzdiff.repro.loop.KnownResult;

/** The wiring of a run: the fuzzer feeds patched, a tee feeds base, and the judges watch both. */
final class Fuzzing implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Fuzzing.class);

  private static final Source IDLE = () -> null;

  /** Enough for most verdicts. A hang takes minutes, and little CPU. */
  private static final int MAX_YIELD_SECONDS = 60;

  private final KernelPair kernels;
  private final Findings findings;
  private final Recorder recorder;
  private final PatchReach reach;
  private final Learning learning;
  private final Fuzzer fuzzer;
  private final Judges judges;
  private final Mirror mirror;
  private final Seeding seeding;
  private final SelftestSeeding selftests;
  private final TreeTesting tests;
  private final Inferred inferred;
  private final ProbeTally probes;
  private final LongAdder crashes = new LongAdder();
  private final double bootedAt;

  private volatile @Nullable Double startedAt;
  private volatile @Nullable Double stoppedAt;
  private volatile LeakScan leakScan;
  private double idleLoopAt;

  Fuzzing(
      KernelPair kernels,
      InferredDescriptions descriptions,
      PatchFocus focus,
      Findings findings,
      Recorder recorder,
      String baseSha256) {
    this.kernels = kernels;
    this.findings = findings;
    this.recorder = recorder;
    this.inferred = descriptions.inferred();
    this.probes = new ProbeTally(inferred.drivers(), recorder::notice);
    this.bootedAt = kernels.seconds();
    Target target = descriptions.target();
    Options options = recorder.plan().options();
    Dice dice = Dice.seeded(options.seed());
    KernelConfig config = kernels.config(Side.PATCHED);
    MachineReport machine = kernels.report(Side.PATCHED);
    this.leakScan =
        machine.features().contains(Feature.LEAK_CHECK)
            ? LeakScan.OWED
            : BuildOptions.read(config.kernelObj()).has("DEBUG_KMEMLEAK")
                ? LeakScan.UNAVAILABLE
                : LeakScan.NOT_BUILT;
    Aim aim = options.noAim() ? Aim.ofAreas(focus.fileWeights()) : focus.aim();
    var abilities =
        new FuzzerSetup.Abilities(
            config.environment().cover(),
            config.environment().cover() && machine.features().contains(Feature.COMPARISONS),
            machine.features().contains(Feature.FAULT_INJECTION),
            !(config.vm() instanceof VmConfig.Qemu qemu) || qemu.cpus() > 1);
    this.reach = new PatchReach(focus, kernels::seconds);
    this.learning = new Learning(recorder.plan(), baseSha256, focus, aim);
    this.seeding = new Seeding(target, machine.calls().enabled(), config, recorder);
    this.fuzzer =
        new Fuzzer(
            new FuzzerSetup(
                target,
                machine.calls().enabled(),
                config.noMutate(target),
                abilities,
                aim,
                focus::aimAt,
                config.vmCount()),
            new FuzzerListener() {
              @Override
              public void watch(LongSet points) {
                kernels.context(Side.PATCHED).watch(reach.watching(points));
              }

              @Override
              public void admitted(Input input, long[] coverage) {
                learning.remember(input, coverage);
                if (reach.enters(coverage)) {
                  runFull(input.program());
                }
              }
            },
            dice.fork());
    this.judges =
        new Judges(
            kernels,
            target,
            focus,
            reach,
            findings,
            options,
            fuzzer::pursue,
            this::crashed,
            recorder::notice,
            dice.fork());
    this.selftests =
        new SelftestSeeding(
            kernels,
            fuzzer,
            judges.loop(),
            focus,
            recorder,
            () -> reach.firstReachSeconds() != null);
    this.tests = new TreeTesting(kernels, focus, reach, findings, recorder, judges.loop()::busy);
    this.mirror =
        new Mirror(
            reach,
            new RemovedReach(
                focus.removedCode(),
                fuzzer::pursue,
                (program, call, rank) -> fuzzer.solve(judges.lane(Side.BASE), program, call, rank)),
            new Mirror.Comparer() {
              @Override
              public void compare(
                  Program program, Result patched, Result base, boolean reachedPatch) {
                Fuzzing.this.compare(program, patched, base, reachedPatch);
              }

              @Override
              public void reached(Program program, Result patched) {
                judges.data().offer(program, patched);
              }
            },
            kernels.report(Side.BASE).calls().enabled(),
            kernels::seconds,
            dice.fork());
    kernels.context(Side.BASE).watch(focus.removedCode().watchPoints());
    kernels.onCrash(this::crashed);
    judges.behaviour().onCrash(this::crashed);
    judges.data().onCrash(this::crashed);
    serve();
  }

  private void runFull(Program program) {
    mirror.runFull(program);
  }

  private void compare(Program program, Result patched, Result base, boolean reachedPatch) {
    judges.behaviour().compare(program, patched, base, reachedPatch);
    if (reachedPatch) {
      fuzzer.compared(program, patched, base);
    }
  }

  private void crashed(Side side, Crash crash) {
    log.debug(
        "{} crashed after {} programs in the changed code: {}",
        side.label(),
        mirror.exercising(),
        crash.report().title());
    crashes.add(side == Side.PATCHED ? 1 : 0);
    boolean decided = judges.loop().crashed(side, crash);
    if (decided && !crash.lastPrograms().isEmpty()) {
      fuzzer.throttle(crash.lastPrograms().getLast());
    }
  }

  /**
   * Light VMs search. Once the patch is reached, half of the patched kernel's have every detector,
   * so call this often.
   */
  void serve() {
    Source work =
        startedAt == null || stoppedAt != null ? IDLE : Sources.tee(fuzzer, selftests::observe);
    int vms = kernels.config(Side.PATCHED).vmCount();
    boolean searching = reach.hasTargets() && reach.firstReachSeconds() == null;
    kernels
        .context(Side.PATCHED)
        .serve(
            onPatched(stoppedAt == null ? mirror.full(work) : IDLE),
            onPatched(mirror.light(yieldsToVerdict() ? IDLE : work)),
            searching ? vms : vms / 2);
    Source base = Sources.ordered(judges.lane(Side.BASE), mirror.base());
    kernels.context(Side.BASE).serve(base, base, kernels.config(Side.BASE).vmCount());
  }

  /**
   * Where VMs share cores, the search makes way for a crash's first verdict, though not for long.
   */
  private boolean yieldsToVerdict() {
    int vms = kernels.config(Side.PATCHED).vmCount();
    if (!judges.loop().busy()) {
      idleLoopAt = kernels.seconds();
      return false;
    }
    return vms > 1
        && vms + kernels.config(Side.BASE).vmCount() > Runtime.getRuntime().availableProcessors()
        && kernels.seconds() - idleLoopAt < MAX_YIELD_SECONDS;
  }

  private Source onPatched(Source source) {
    Source observed =
        Sources.tee(
            source,
            request ->
                request.whenDone(result -> {
                  judges.leaks().observe(request.program(), result);
                  judges.races().observe(request.program(), result);
                  probes.observe(request.program(), result);
                }));
    return Sources.mapped(
        Sources.ordered(judges.lane(Side.PATCHED), observed), reach::withInferred);
  }

  /** Runs a user's reproducer on both kernels, and waits for the answer. */
  KnownResult checkKnown(List<Program> programs) throws InterruptedException {
    fuzzer.addSeeds(programs);
    return judges.loop().checkKnown(programs);
  }

  void seed(List<Program> programs) {
    fuzzer.addSeeds(programs);
  }

  void start() {
    startedAt = kernels.seconds();
    seeding.feedInferred(fuzzer, inferred);
    Thread.ofVirtual().name("seeding").start(() -> seeding.feed(fuzzer, learning));
    selftests.start();
    tests.start();
    judges.startFuzzing();
    serve();
  }

  /** Ends the fuzzing, and gives what it has found the grace period to be decided. */
  void finish(Duration grace) throws InterruptedException {
    stop();
    tests.hurry();
    kernels.awaitRunningPrograms(Side.PATCHED, grace);
    judges.awaitLastCrashes();
    scanForLeaks();
    Stopwatch waited = Stopwatch.createStarted();
    judges.finish(grace);
    tests.finish(grace.minus(waited.elapsed()));
  }

  /** Ends the fuzzing, and waits only for the investigation that is under way. */
  void finishCurrent(Duration grace) throws InterruptedException {
    stop();
    judges.loop().finishCurrent(grace);
  }

  /** Ends the fuzzing, and lets kmemleak look at what it left. */
  void scanForLeaks() throws InterruptedException {
    if (leakScan == LeakScan.OWED) {
      stop();
      if (kernels.context(Side.PATCHED).scanForLeaks()) {
        leakScan = LeakScan.DONE;
      }
    }
  }

  private void stop() {
    selftests.close();
    judges.races().close();
    if (stoppedAt == null) {
      stoppedAt = kernels.seconds();
    }
    serve();
  }

  Measurements measure() {
    Map<String, Integer> activities = new LinkedHashMap<>();
    fuzzer
        .spent()
        .forEach(
            (activity, count) -> activities.put(activity.name().toLowerCase(Locale.ROOT), count));
    Stats stats =
        new Stats(
            mirror.programs(),
            mirror.calls(),
            kernels.seconds(),
            kernels.context(Side.BASE).programsRun(),
            mirror.compared(),
            fuzzer.corpus().size(),
            fuzzer.corpus().coverage(),
            mirror.firstProgramSeconds(),
            reach.firstReachSeconds(),
            activities);
    Map<String, String> basePrograms = new HashMap<>();
    Exercise exercise = mirror.exercise(basePrograms);
    Double from = startedAt;
    double fuzzing =
        from == null ? 0 : Objects.requireNonNullElse(stoppedAt, stats.seconds()) - from;
    RunEvidence evidence =
        kernels.evidence(
            bootedAt,
            fuzzing,
            judges.loop().secondsSpent()
                + judges.behaviour().secondsSpent()
                + judges.data().secondsSpent(),
            exercise,
            judges.unconfirmed(),
            leakScan);
    return new Measurements(
        stats,
        reach.coverage(findings.all(), true, basePrograms),
        evidence.withChecks(checks(exercise)).withDrivers(probes.all()),
        kernels.vms());
  }

  private Checks checks(Exercise exercise) {
    return Checks.NONE
        // A program that crashes the kernel reports no coverage, but it was checked.
        .with(Check.CRASHES, Math.max(exercise.programs(), crashes.sum()))
        .with(Check.RETURN_VALUES, exercise.compared())
        .with(Check.RETURNED_DATA, judges.data().programs())
        .with(Check.OBJECT_COUNTS, judges.leaks().programs())
        .with(Check.FORCED_RACES, judges.races().programs())
        .with(Check.TREE_TESTS, tests.cases())
        .with(Check.KMEMLEAK, leakScan == LeakScan.DONE ? exercise.programs() : 0);
  }

  /** Where the way to changed code that was not reached has stopped. */
  Optional<String> furthestPoint() {
    return reach.furthestPoint();
  }

  /** Writes the corpus, and the statistics of the calls if they were asked for. */
  void save(boolean last) throws IOException {
    learning.save(last);
    Path file = recorder.plan().callStatistics();
    if (file != null) {
      AtomicFiles.write(file, judges.behaviour().statistics().text());
    }
  }

  @Override
  public void close() {
    selftests.close();
    tests.close();
    fuzzer.close();
    judges.close();
  }
}
