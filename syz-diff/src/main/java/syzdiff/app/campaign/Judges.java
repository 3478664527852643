package syzdiff.app.campaign;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import syzdiff.app.result.Options;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.queue.PlainQueue;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.crash.Frame;
import syzdiff.kernel.crash.Symbolizer;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.generation.CallPriorities;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.mutation.Mutator;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;
import syzdiff.repro.behaviour.BehaviourChecker;
import syzdiff.repro.behaviour.DataChecker;
import syzdiff.repro.behaviour.OpenMismatch;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Kernel;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.leak.LeakChecker;
import syzdiff.repro.loop.ReproLoop;
import syzdiff.repro.output.ReadBack;
import syzdiff.repro.race.RaceChecker;

/**
 * The repro loop and the checkers of behaviour, leaks and races, with their own lanes into the
 * fuzzing VMs.
 */
final class Judges implements AutoCloseable {
  private static final Duration LAST_PROGRAMS = Duration.ofSeconds(10);

  private final Map<Side, PlainQueue> lanes =
      Map.of(Side.PATCHED, new PlainQueue(), Side.BASE, new PlainQueue());
  private final ReproLoop loop;
  private final BehaviourChecker behaviour;
  private final DataChecker data;
  private final LeakChecker leaks;
  private final RaceChecker races;
  private final boolean preemptible;

  Judges(
      KernelPair kernels,
      Target target,
      PatchFocus focus,
      PatchReach reach,
      Findings findings,
      Options options,
      Consumer<Program> onChange,
      BiConsumer<Side, Crash> onCrash,
      Consumer<String> notices,
      Dice dice) {
    KernelConfig patched = kernels.config(Side.PATCHED);
    Set<Syscall> onBase = kernels.report(Side.BASE).calls().enabled();
    Generator generator =
        new Generator(target, CallPriorities.of(target, onBase), Dictionary.EMPTY);
    Mutator mutator = new Mutator(generator, patched.noMutate(target));
    Lab lab =
        new Lab(
            kernel(kernels, Side.PATCHED, frame -> isChanged(focus, frame)),
            kernel(kernels, Side.BASE, frame -> false),
            target,
            patched.environment(),
            new PatchFacts(
                focus.changedFunctions(), focus.renames(), reach::coversChange, reach::ofCall),
            (own, program) -> mutator.mutate(own, program, () -> program),
            dice,
            kernels::seconds,
            findings);
    this.loop = ReproLoop.start(lab, patched.reproduce());
    this.behaviour = BehaviourChecker.start(lab, options.rerun(), onChange);
    behaviour.yieldTo(loop::busy);
    this.data =
        DataChecker.start(
            lab, options.rerun(), new ReadBack(target, onBase, generator), behaviour, loop::busy);
    behaviour.compareSupport(kernels.report(Side.PATCHED), kernels.report(Side.BASE));
    LongSet points = new LongOpenHashSet(focus.changedPoints());
    focus.functionPoints().values().forEach(points::addAll);
    this.leaks =
        LeakChecker.start(
            lab,
            new LeakChecker.Setup(
                side -> kernels.config(side).vmlinux(),
                points,
                kernels.report(Side.PATCHED).features().contains(Feature.FAULT_INJECTION),
                loop::busy,
                onCrash,
                notices));
    boolean locking =
        RaceSetup.touchesLocking(focus.series().map(Series::changes).orElse(List.of()));
    LongSet targets = new LongOpenHashSet(points);
    targets.addAll(focus.aim().targets());
    this.races =
        new RaceChecker(
            lab,
            new RaceChecker.Setup(
                focus.binary(), focus.changedPoints(), targets, locking, loop::busy, notices));
    this.preemptible =
        RaceSetup.isPreemptible(patched) && RaceSetup.isPreemptible(kernels.config(Side.BASE));
    if (locking && !preemptible) {
      notices.accept(
          "The patch touches locking or lifetimes, but races cannot be forced: that needs"
              + " CONFIG_PREEMPT, or CONFIG_PREEMPT_DYNAMIC with preempt=full on the command line.");
    }
  }

  private static boolean isChanged(PatchFocus focus, Frame frame) {
    return focus.changedFunctions().contains(frame.function())
        || (frame.file() != null && focus.touches(frame.file(), frame.line()));
  }

  private Kernel kernel(KernelPair kernels, Side side, Predicate<Frame> touched) {
    KernelContext context = kernels.context(side);
    Symbolizer symbolizer = new Symbolizer(kernels.config(side).vmlinux());
    return new Kernel(
        context,
        lane(side),
        report -> symbolizer.symbolize(report, touched),
        () -> new Exposure(context.programsRun(), kernels.seconds()),
        kernels.config(side).vmCount() == 1);
  }

  /** Requests that go ahead of fuzzing. */
  PlainQueue lane(Side side) {
    return requireNonNull(lanes.get(side));
  }

  ReproLoop loop() {
    return loop;
  }

  BehaviourChecker behaviour() {
    return behaviour;
  }

  DataChecker data() {
    return data;
  }

  /** The mismatches that are neither confirmed nor shown to be noise. */
  List<OpenMismatch> unconfirmed() {
    return Stream.concat(behaviour.unconfirmed().stream(), data.unconfirmed().stream()).toList();
  }

  LeakChecker leaks() {
    return leaks;
  }

  RaceChecker races() {
    return races;
  }

  /** Starts the checks that make programs of their own. */
  void startFuzzing() {
    if (preemptible) {
      races.start();
    }
  }

  /**
   * A VM reports its crash before it takes more work. So once one answers again, the programs that
   * were still queued in it have had their say.
   */
  void awaitLastCrashes() throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    BlockingQueue<Result> answers = new LinkedBlockingQueue<>();
    for (Result answer = Result.unanswered(Result.Outcome.LOST);
        answer != null
            && !answer.answered()
            && !loop.busy()
            && waited.elapsed().compareTo(LAST_PROGRAMS) < 0;
        answer =
            answers.poll(LAST_PROGRAMS.minus(waited.elapsed()).toMillis(), TimeUnit.MILLISECONDS)) {
      Request probe = new Request(Program.EMPTY, RunOptions.PLAIN);
      probe.whenDone(answers::add);
      lane(Side.PATCHED).submit(probe);
    }
  }

  /** Waits for the verdicts that are under way, up to the grace period in all. */
  void finish(Duration grace) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    loop.finish(grace);
    data.finish(Comparators.max(grace.minus(waited.elapsed()), Duration.ZERO));
    behaviour.finish(Comparators.max(grace.minus(waited.elapsed()), Duration.ZERO));
    leaks.finish(Comparators.max(grace.minus(waited.elapsed()), Duration.ZERO));
  }

  @Override
  public void close() {
    races.close();
    loop.close();
    behaviour.close();
    data.close();
    leaks.close();
    lanes.values().forEach(PlainQueue::close);
  }
}
