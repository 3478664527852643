package syzdiff.repro.search;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import syzdiff.executor.request.CallResult;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.api.Internal;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Journal;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * Makes a crashing recipe small: its programs, calls, arguments and options. Trials follow each
 * other with no restore, and each stage's result is then confirmed from the saved state.
 */
public final class Reducer {
  /** Rough costs under emulation, in seconds. Only their ratio matters. */
  private static final double PROGRAM_COST = 0.04;

  private static final double CRASH_COST = 1.5;

  /** More calls than this after the quick pass suggest that the crash failed to show at times. */
  private static final int PLAUSIBLE_CALLS = 8;

  /** Makes a flaky crash show in most trials. */
  private static final Duration AMPLIFY = Duration.ofMillis(500);

  /**
   * Simple arguments are a courtesy, and each costs a crash, so the verdict waits for only a few.
   */
  private static final int ARGUMENT_CRASHES = 6;

  private static final double ARGUMENT_SECONDS = 8;

  /** After this, a longer reproducer is better than a later verdict. */
  private static final double TOTAL_SECONDS = 180;

  private final Lab lab;
  private final Probe probe;
  private final Journal journal;
  private final double deadline;
  private boolean careful;

  private Reducer(Lab lab, Probe probe, Journal journal) {
    this.lab = lab;
    this.probe = probe;
    this.journal = journal;
    deadline = lab.clock().seconds() + TOTAL_SECONDS;
  }

  /** A recipe no larger than the given one, which has crashed from the saved state. */
  public static Recipe reduce(Lab lab, Probe probe, Recipe found, Journal journal)
      throws InterruptedException {
    return withoutThreads(lab, probe, onPatched(lab, probe, found, journal), journal);
  }

  /** The part of {@link #reduce} that does not need base's VM. */
  @Internal
  public static Recipe onPatched(Lab lab, Probe probe, Recipe found, Journal journal)
      throws InterruptedException {
    return new Reducer(lab, probe, journal).reduce(found);
  }

  /** The rest of {@link #reduce}: it drops the threads, if base runs the recipe without them. */
  @Internal
  public static Recipe withoutThreads(Lab lab, Probe probe, Recipe recipe, Journal journal)
      throws InterruptedException {
    Reducer reducer = new Reducer(lab, probe, journal);
    Recipe single = recipe.withOptions(recipe.options().withThreaded(false));
    Recipe result = reducer.blocksOnBase(recipe) ? recipe : reducer.prefer(single, recipe);
    journal.note("options minimised: " + result);
    return result;
  }

  private Recipe reduce(Recipe found) throws InterruptedException {
    Recipe recipe = fewerCalls(fewerPrograms(found));
    boolean confirmed = probe.confirms(recipe);
    if (!confirmed || recipe.calls() > PLAUSIBLE_CALLS) {
      journal.note("the quick pass gave " + recipe + "; going on from the saved state each time");
      careful = true;
      Recipe start = (confirmed ? recipe : found).patient();
      recipe = fewerCalls(fewerPrograms(start.repeats() ? start : start.withRepeat(AMPLIFY)));
    }
    journal.note("calls minimised: " + recipe);
    recipe = prefer(recipe.withRepeat(Duration.ZERO), recipe);
    recipe = prefer(recipe.withOptions(Recipe.CLEAN), recipe);
    recipe = prefer(simplerArguments(recipe), recipe);
    journal.note("arguments minimised: " + recipe);
    return recipe;
  }

  private boolean crashes(Recipe recipe) throws InterruptedException {
    return lab.clock().seconds() < deadline
        && (careful ? probe.crashesFromSavedState(recipe) : probe.crashes(recipe));
  }

  private Recipe fewerPrograms(Recipe recipe) throws InterruptedException {
    if (recipe.programs().size() == 1) {
      return recipe;
    }
    // Positions count from the end: the culprit is most likely among the last programs.
    List<Program> newestFirst = recipe.programs().reversed();
    Function<List<Integer>, Recipe> keeping =
        positions ->
            recipe.withPrograms(positions.reversed().stream().map(newestFirst::get).toList());
    // From the saved state, since a bug that needs several programs lives on what they leave.
    Recipe fewer =
        keeping.apply(
            Needed.among(
                newestFirst.size(),
                stride(recipe),
                positions ->
                    lab.clock().seconds() < deadline
                        && probe.crashesFromSavedState(keeping.apply(positions))));
    journal.note("programs minimised: " + fewer);
    return fewer;
  }

  private Recipe fewerCalls(Recipe start) throws InterruptedException {
    // Later calls of one trial would set the scene for earlier calls of the next.
    careful |= start.programs().size() > 1;
    Recipe recipe = start;
    for (int index = 0; index < recipe.programs().size(); index++) {
      recipe = fewerCalls(recipe, index);
    }
    if (recipe.programs().size() > 1 && recipe.calls() <= Program.MAX_CALLS) {
      Program joined = recipe.programs().stream().reduce(Program.EMPTY, Program::concat);
      Recipe single = recipe.withPrograms(List.of(joined));
      if (crashes(single)) {
        return single;
      }
    }
    return recipe;
  }

  private Recipe fewerCalls(Recipe recipe, int index) throws InterruptedException {
    Program program = recipe.programs().get(index);
    List<Integer> needed =
        Needed.among(
            program.size(),
            stride(recipe),
            kept -> crashes(recipe.withProgram(index, program.retainIndices(kept::contains))));
    Program small = program.retainIndices(needed::contains);
    for (int call = small.size() - 1; call >= 0 && small.size() > 1; call--) {
      if (crashes(recipe.withProgram(index, small.withoutCall(call)).patient())) {
        small = small.withoutCall(call);
      }
    }
    return recipe.withProgram(index, small);
  }

  /** Close to the best split for a search in which one answer costs more than the other. */
  private static double stride(Recipe recipe) {
    double survival =
        PROGRAM_COST * recipe.programs().size()
            + recipe.repeatFor().plus(recipe.linger()).toMillis() / 1000.0;
    return Math.min(0.5, survival / CRASH_COST);
  }

  private Recipe prefer(Recipe simpler, Recipe recipe) throws InterruptedException {
    return !simpler.equals(recipe) && probe.confirms(simpler) ? simpler : recipe;
  }

  /** Without threads, a call that blocks would hold up each run on base until its time limit. */
  private boolean blocksOnBase(Recipe recipe) throws InterruptedException {
    try (Bench base = new Bench(lab, Side.BASE, Bench.Control.NONE)) {
      Recipe brief = recipe.withRepeat(Duration.ZERO).withLinger(Duration.ZERO);
      return !(base.run(brief) instanceof Trial.Survived survived)
          || survived.results().stream()
              .flatMap(result -> result.calls().stream())
              .anyMatch(call -> call.state() != CallResult.State.FINISHED);
    }
  }

  private Recipe simplerArguments(Recipe recipe) throws InterruptedException {
    if (recipe.programs().size() > 1) {
      return recipe;
    }
    int maxHits = probe.hits() + ARGUMENT_CRASHES;
    double end = lab.clock().seconds() + ARGUMENT_SECONDS;
    Program simple =
        Minimizer.minimize(
                recipe.programs().getFirst(),
                -1,
                Mode.ARGUMENTS,
                (program, call) ->
                    probe.hits() < maxHits
                        && lab.clock().seconds() < end
                        && crashes(recipe.withProgram(0, program)))
            .program();
    return recipe.withProgram(0, simple);
  }
}
