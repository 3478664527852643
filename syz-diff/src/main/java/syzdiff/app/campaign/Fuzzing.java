package syzdiff.app.campaign;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.Stats;
import syzdiff.app.store.AtomicFiles;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Source;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.fuzzer.engine.Fuzzer;
import syzdiff.fuzzer.engine.FuzzerListener;
import syzdiff.fuzzer.engine.FuzzerSetup;
import syzdiff.fuzzer.queue.Sources;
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

  private final KernelPair kernels;
  private final Findings findings;
  private final Recorder recorder;
  private final PatchReach reach;
  private final Learning learning;
  private final Fuzzer fuzzer;
  private final Judges judges;
  private final Mirror mirror;
  private final Seeding seeding;

  Fuzzing(
      KernelPair kernels,
      Target target,
      PatchFocus focus,
      Findings findings,
      Recorder recorder,
      String baseSha256) {
    this.kernels = kernels;
    this.findings = findings;
    this.recorder = recorder;
    Options options = recorder.plan().options();
    Dice dice = Dice.seeded(options.seed());
    KernelConfig config = kernels.config(Side.PATCHED);
    MachineReport machine = kernels.report(Side.PATCHED);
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
              }
            },
            dice.fork());
    this.judges =
        new Judges(kernels, target, focus, reach, findings, options, fuzzer::pursue, dice.fork());
    this.mirror =
        new Mirror(
            reach,
            this::compare,
            kernels.report(Side.BASE).calls().enabled(),
            kernels::seconds,
            dice.fork());
    kernels.onCrash(this::crashed);
    serve(() -> null, () -> null);
  }

  private void compare(Program program, Result patched, Result base, boolean reachedPatch) {
    judges.behaviour().compare(program, patched, base, reachedPatch);
    if (reachedPatch) {
      fuzzer.compared(program, patched, base);
    }
  }

  private void crashed(Side side, Crash crash) {
    log.debug("{} crashed: {}", side.label(), crash.report().title());
    boolean decided = judges.loop().crashed(side, crash);
    if (decided && !crash.lastPrograms().isEmpty()) {
      fuzzer.throttle(crash.lastPrograms().getLast());
    }
  }

  private void serve(Source patched, Source base) {
    kernels
        .context(Side.PATCHED)
        .serve(
            Sources.mapped(
                Sources.ordered(judges.lane(Side.PATCHED), patched), reach::withInferred));
    kernels.context(Side.BASE).serve(Sources.ordered(judges.lane(Side.BASE), base));
  }

  /** Runs a user's reproducer on both kernels, and waits for the answer. */
  KnownResult checkKnown(List<Program> programs) throws InterruptedException {
    fuzzer.addSeeds(programs);
    return judges.loop().checkKnown(programs);
  }

  void start() {
    Thread.ofVirtual().name("seeding").start(() -> seeding.feed(fuzzer, learning));
    serve(mirror.patched(fuzzer), mirror.base());
  }

  /** Ends the fuzzing, and gives what it has found the grace period to be decided. */
  void finish(Duration grace) throws InterruptedException {
    serve(() -> null, mirror.base());
    kernels.awaitRunningPrograms(Side.PATCHED, grace);
    judges.finish(grace);
  }

  /** Ends the fuzzing, and waits only for the investigation that is under way. */
  void finishCurrent(Duration grace) throws InterruptedException {
    serve(() -> null, () -> null);
    judges.loop().finishCurrent(grace);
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
    CoverageSummary coverage = reach.coverage(findings.all());
    Optional<String> shortfall;
    if (mirror.compared() == 0) {
      shortfall = Optional.of("no program has run on both kernels");
    } else if (!kernels.config(Side.PATCHED).environment().cover()) {
      shortfall =
          Optional.of("cover is false, so there is no telling whether the changed code ran");
    } else {
      shortfall = coverage.shortfall(recorder.plan().options().minCoverage());
    }
    String allClear = "nothing in %d programs points at the patch".formatted(mirror.programs());
    if (coverage.reachable() > 0) {
      allClear +=
          ", and %d of its %d reachable lines ran"
              .formatted(coverage.reached(), coverage.reachable());
    }
    return new Measurements(stats, coverage, shortfall, allClear, kernels.vms());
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
    fuzzer.close();
    judges.close();
  }
}
