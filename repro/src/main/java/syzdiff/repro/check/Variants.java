package syzdiff.repro.check;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Collect;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Faults;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * Runs near relatives of a reproducer on base. The reproducer was tuned on the patched kernel, so
 * base may have the same bug just beside it.
 */
public final class Variants {
  /** Each shows only one other way to the bug, so they are a cheap extra and part of no bound. */
  private static final int MUTANTS = 24;

  /** A reproducer that needs no threads is seldom a race, and each run may cost a second. */
  private static final int THREADED_RUNS = 12;

  /** A sweep ends this many numbers after the last that injected a fault: counts vary a little. */
  private static final int SWEEP_MARGIN = 3;

  /** Of a call with more fault points, such as a probe, those around its own are swept too. */
  private static final int MAX_SWEEP = 300;

  /** A schedule that can crash does so nine times in ten. */
  private static final int RUNS_PER_PLACE = 2;

  /** For a recipe that repeats, as each of its runs is long. */
  private static final int FEW = 4;

  /**
   * What the variants did.
   *
   * @param crashes one for each title, related or not
   * @param equivalent the same calls showed the bug with another fault number or with threads, or
   *     crashed in any way under another schedule
   */
  public record Tried(int runs, List<Crash> crashes, boolean equivalent) {
    public static final Tried NONE = new Tried(0, List.of(), false);

    public Tried plus(Tried other) {
      return new Tried(
          runs + other.runs,
          Stream.concat(crashes.stream(), other.crashes.stream()).toList(),
          equivalent || other.equivalent);
    }
  }

  private final Bench bench;
  private final Recipe recipe;
  private final Predicate<Report> sameBug;
  private final Map<String, Crash> crashes = new LinkedHashMap<>();
  private int runs;
  private boolean found;
  private int raceCrashes;

  private Variants(Bench bench, Recipe recipe, Predicate<Report> sameBug) {
    this.bench = bench;
    this.recipe = recipe;
    this.sameBug = sameBug;
  }

  /**
   * Tries other fault numbers, schedules, threading and mutations, until one shows the same bug.
   */
  public static Tried run(Lab lab, Bench base, Recipe recipe, Dice dice, Predicate<Report> sameBug)
      throws InterruptedException {
    Variants variants = new Variants(base, recipe, sameBug);
    variants.sweepFaults();
    variants.sweepPreemptions(lab.patch().changedOnBase());
    variants.runThreaded();
    boolean equivalent = variants.found || variants.raceCrashes > 0;
    variants.runMutants(lab, dice);
    return new Tried(variants.runs, List.copyOf(variants.crashes.values()), equivalent);
  }

  /** Tries only other fault numbers, and gives the crash if one shows the same bug. */
  public static Optional<Crash> sweepFaults(Bench bench, Recipe recipe, Predicate<Report> sameBug)
      throws InterruptedException {
    Variants variants = new Variants(bench, recipe, sameBug);
    variants.sweepFaults();
    return variants.crashes.values().stream().filter(c -> sameBug.test(c.report())).findFirst();
  }

  /** Tries only other schedules, and gives the crashes that they led to, related or not. */
  @Internal
  public static List<Crash> sweepPreemptions(
      Bench bench, Recipe recipe, Set<String> changedFunctions, Predicate<Report> sameBug)
      throws InterruptedException {
    Variants variants = new Variants(bench, recipe, sameBug);
    variants.sweepPreemptions(changedFunctions);
    return List.copyOf(variants.crashes.values());
  }

  private void sweepPreemptions(Set<String> changedFunctions) throws InterruptedException {
    for (int index = 0; index < recipe.programs().size(); index++) {
      Program program = recipe.programs().get(index);
      for (int call = 0; call < program.size(); call++) {
        Preemption place = program.call(call).properties().preemption();
        if (place != null && !found) {
          sweep(index, call, placesLike(place, index, call, changedFunctions));
        }
      }
    }
  }

  private PreemptionSweep placesLike(
      Preemption original, int index, int call, Set<String> changedFunctions)
      throws InterruptedException {
    bench.restore();
    Recipe plain =
        stoppedAt(null, index, call).withOptions(recipe.options().withCollect(Collect.COVERAGE));
    long[] coverage =
        run(plain, 1) instanceof Trial.Survived survived
            ? survived.results().get(index).calls().get(call).coverage()
            : new long[0];
    Path vmlinux =
        bench.vmlinux().orElseThrow(() -> new AbandonedException("the kernel's code is not known"));
    return PreemptionSweep.of(vmlinux, original, coverage, changedFunctions);
  }

  private void sweep(int index, int call, PreemptionSweep sweep) throws InterruptedException {
    boolean stopped = false;
    for (Preemption place : sweep.places()) {
      for (int i = 0; i < RUNS_PER_PLACE && !found && raceCrashes < 2 * FEW; i++) {
        if (run(stoppedAt(place, index, call), 1) instanceof Trial.Survived survived) {
          stopped |= survived.results().get(index).calls().get(call).blocked();
        } else {
          raceCrashes++;
        }
      }
    }
    // For its wait, in which the crash of any of those may still come.
    if (!found && run(recipe, 1) instanceof Trial.Crashed) {
      raceCrashes++;
    }
    if (sweep.known() && !stopped && !found && raceCrashes == 0) {
      throw new AbandonedException("its race could not be forced on the other kernel");
    }
  }

  private Recipe stoppedAt(@Nullable Preemption place, int index, int call) {
    Program program = recipe.programs().get(index);
    Call old = program.call(call);
    return recipe
        .withProgram(
            index,
            program.withCall(call, old.withProperties(old.properties().withPreemption(place))))
        .withLinger(Duration.ZERO);
  }

  private void sweepFaults() throws InterruptedException {
    for (int index = 0; index < recipe.programs().size(); index++) {
      for (int call : Faults.callsOf(recipe.programs().get(index))) {
        sweep(index, call);
      }
    }
  }

  private void sweep(int index, int call) throws InterruptedException {
    Program program = recipe.programs().get(index);
    int last = Faults.number(program, call);
    bench.restore();
    int own = last;
    for (int number = 1;
        !found
            && number <= last + SWEEP_MARGIN
            && number <= Math.max(MAX_SWEEP, own + MAX_SWEEP / 2);
        number = number == MAX_SWEEP ? Math.max(number + 1, own - MAX_SWEEP / 2) : number + 1) {
      Recipe variant = recipe.withProgram(index, Faults.withNumber(program, call, number));
      if (!(run(variant.withLinger(Duration.ZERO), 1) instanceof Trial.Survived survived)
          || survived.results().get(index).calls().get(call).faultInjected()) {
        last = Math.max(last, number);
      }
    }
    if (!found) {
      run(recipe, 1); // For its wait, in which the crash of any of those may still come.
    }
  }

  private void runThreaded() throws InterruptedException {
    if (found || recipe.options().threaded()) {
      return;
    }
    Recipe threaded = recipe.withOptions(recipe.options().withThreaded(true));
    bench.restore();
    if (recipe.repeats()) {
      run(threaded.withRepeat(recipe.repeatFor().multipliedBy(FEW)), FEW);
    } else {
      run(threaded.times(THREADED_RUNS), THREADED_RUNS);
    }
  }

  private void runMutants(Lab lab, Dice dice) throws InterruptedException {
    Recipe brief =
        recipe.withOptions(Recipe.CLEAN).withRepeat(Duration.ZERO).withLinger(Duration.ZERO);
    // Crashes are slow, and mutants that keep hitting other bugs say nothing of this one.
    int crashed = 0;
    for (int i = 1; !found && i <= MUTANTS && crashed < FEW; i++) {
      int index = dice.below(recipe.programs().size());
      Recipe mutant =
          brief.withProgram(index, lab.mutation().apply(dice, recipe.programs().get(index)));
      if (run(i == MUTANTS ? mutant.patient() : mutant, 1) instanceof Trial.Crashed) {
        crashed++;
      }
    }
  }

  private Trial run(Recipe variant, int count) throws InterruptedException {
    runs += count;
    Trial trial = bench.run(variant);
    if (trial instanceof Trial.Crashed crashed) {
      Report report = crashed.crash().report();
      crashes.putIfAbsent(report.title(), crashed.crash());
      found |= sameBug.test(report);
    }
    return trial;
  }
}
