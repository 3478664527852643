package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.prog.minimization.Minimized;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.behaviour.Reruns.Pair;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/**
 * Decides whether one mismatch is the kernels' doing. Each step removes one other cause, the
 * cheapest first: reruns in new processes remove chance, the saved states remove what fuzzing left
 * behind, and new boots remove what a boot or its saved state happens to have.
 */
final class Confirmation implements Bench.Control {
  /** Each costs a program on both kernels. */
  private static final int MAX_MINIMISING_RUNS = 120;

  /** For an example of what the patch allows, or one more call of a known finding. */
  private static final int QUICK_MINIMISING_RUNS = 24;

  /** A rerun that is lost with its VM says nothing, and is tried this often. */
  private static final int TRIES = 3;

  /**
   * Further boots for a difference with no changed code on its way. If each boot tossed a coin,
   * both kernels would repeat themselves in all of these once in 256 times.
   */
  private static final int BOOTS_WITHOUT_REACH = 4;

  /** What the check came to. */
  sealed interface Decision {}

  /**
   * A difference that held throughout.
   *
   * @param tally the runs on each kernel
   */
  record Confirmed(
      Program program, Difference difference, boolean reachesPatch, List<CallRow> rows, Tally tally)
      implements Decision {}

  record Unconfirmed(Backlog.Ending ending) implements Decision {}

  /** It holds beside the fuzzing, in the last call of this program, and the rest can wait. */
  record Postponed(Program program) implements Decision {}

  /** A program that shows the difference from the saved states, in this call. */
  private record Witness(Program program, int call, boolean reachesPatch, List<String> functions) {}

  private final Lab lab;
  private final int runsPerStep;
  private final Backlog backlog;
  private final Reruns reruns;
  private final Mismatch mismatch;
  private int minimisingRuns;
  private volatile boolean onSpareVms;
  private volatile boolean cancelled;

  /** {@code mismatch} is the one that the backlog has just given out. */
  Confirmation(
      Lab lab,
      int runsPerStep,
      Backlog backlog,
      Mismatch mismatch,
      BiConsumer<Side, Crash> onCrash) {
    this.lab = lab;
    this.runsPerStep = runsPerStep;
    this.backlog = backlog;
    this.mismatch = mismatch;
    reruns = new Reruns(lab, this, onCrash);
  }

  @Override
  public boolean isCancelled() {
    if (backlog.mustYield() || (!onSpareVms && backlog.isOutOfTime())) {
      cancelled = true;
    }
    return cancelled;
  }

  /** A check gives its VM back after each step, and a pause in one would only delay it. */
  @Override
  public boolean isHurried() {
    return true;
  }

  /**
   * Runs the check.
   *
   * @param pairIsKnown this pair of endings is already traced to the patch, through another call
   * @throws AbandonedException if a kernel crashes or a VM keeps failing
   */
  Decision run(boolean pairIsKnown) throws InterruptedException {
    try {
      return decide(pairIsKnown);
    } catch (AbandonedException e) {
      if (cancelled) {
        return new Unconfirmed(Backlog.Ending.CUT_SHORT);
      }
      throw e;
    }
  }

  private Decision decide(boolean pairIsKnown) throws InterruptedException {
    Program program = mismatch.program();
    int call = mismatch.difference().call();
    boolean repeats = repeats(program, call);
    if (repeats && backlog.mayPostpone()) {
      Minimized small = minimise(program, call, true);
      return new Postponed(small.program().retainIndices(index -> index <= small.call()));
    }
    Optional<Witness> whole = repeats ? witness(program, call) : Optional.empty();
    if (whole.isEmpty()) {
      return new Unconfirmed(Backlog.Ending.FLAKY);
    }
    if (!mayBootFor(whole.get())) {
      return new Unconfirmed(Backlog.Ending.NEEDS_BOOTS);
    }
    Witness small = minimise(whole.get(), pairIsKnown || mismatch.minor());
    return mayBootFor(small)
        ? overBoots(small, pairIsKnown)
        : new Unconfirmed(Backlog.Ending.NEEDS_BOOTS);
  }

  private boolean repeats(Program program, int call) throws InterruptedException {
    for (int i = 0; i < runsPerStep; i++) {
      if (find(program, call, answeredRerun(program)).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private Pair<Result> answeredRerun(Program program) throws InterruptedException {
    for (int i = 0; i < TRIES; i++) {
      Optional<Pair<Result>> run = reruns.besideFuzzing(program, Recipe.CLEAN);
      if (run.isPresent()) {
        return run.get();
      }
    }
    throw new AbandonedException("a VM crashed or was lost in each rerun");
  }

  private Optional<Witness> witness(Program program, int call) throws InterruptedException {
    Pair<Result> run = reruns.covered(program);
    boolean reaches = lab.patch().reachedBy().test(program, run.patched());
    Optional<Witness> witness =
        find(program, call, run)
            .map(found ->
                new Witness(
                    program,
                    call,
                    reaches,
                    found.locatedIn(run.patched(), lab.patch(), any -> true).functions()));
    if (witness.isPresent()) {
      backlog.holds(reaches);
    }
    return witness;
  }

  /** Fuzzing waits for a boot only if the difference runs through changed code. */
  private boolean mayBootFor(Witness witness) {
    onSpareVms = !lab.patched().sharesVm() && !lab.base().sharesVm();
    return witness.reachesPatch() || onSpareVms;
  }

  /** Keeps the whole program if the smaller one leans on what earlier runs left in the VMs. */
  private Witness minimise(Witness whole, boolean quickly) throws InterruptedException {
    Minimized small = minimise(whole.program(), whole.call(), quickly);
    return small.program().equals(whole.program())
        ? whole
        : witness(small.program(), small.call()).orElse(whole);
  }

  private Minimized minimise(Program whole, int differing, boolean quickly)
      throws InterruptedException {
    return Minimizer.minimize(
        whole,
        differing,
        quickly ? Mode.CALLS : Mode.ARGUMENTS,
        (program, call) ->
            minimisingRuns++ < (quickly ? QUICK_MINIMISING_RUNS : MAX_MINIMISING_RUNS)
                && reruns
                    .besideFuzzing(program, Recipe.CLEAN)
                    .flatMap(run -> find(program, call, run))
                    .isPresent());
  }

  private Decision overBoots(Witness witness, boolean pairIsKnown) throws InterruptedException {
    Program program = witness.program();
    int boots = 1 + (witness.reachesPatch() ? (pairIsKnown ? 0 : 1) : BOOTS_WITHOUT_REACH);
    List<Pair<Result>> runs = new ArrayList<>();
    Set<Difference> differences = new HashSet<>();
    for (int boot = 0; boot < boots; boot++) {
      for (Pair<Result> run :
          reruns.fromSavedStates(
              program, Collections.nCopies(runsPerStep, Recipe.CLEAN), boot > 0)) {
        Optional<Difference> found = find(program, witness.call(), run);
        found.ifPresent(differences::add);
        // Values too must be the same each time.
        if (found.isEmpty() || differences.size() > 1) {
          return new Unconfirmed(Backlog.Ending.FLAKY);
        }
        runs.add(run);
      }
    }
    return new Confirmed(
        program,
        differences.iterator().next().through(witness.functions()),
        witness.reachesPatch(),
        rows(program, runs),
        new Tally(runs.size(), runs.size(), reruns.boots()));
  }

  private Optional<Difference> find(Program program, int call, Pair<Result> run) {
    return Difference.between(program, run.patched(), run.base()).stream()
        .filter(found -> found.call() == call && found.isLike(mismatch.difference()))
        .findFirst();
  }

  private static List<CallRow> rows(Program program, List<Pair<Result>> runs) {
    List<String> lines = ProgramText.format(program).lines().toList();
    List<List<Difference>> differences =
        runs.stream().map(run -> Difference.between(program, run.patched(), run.base())).toList();
    List<CallRow> rows = new ArrayList<>();
    for (int index = 0; index < program.size(); index++) {
      int call = index;
      Syscall syscall = program.call(call).syscall();
      rows.add(
          new CallRow(
              lines.get(call),
              Answer.of(syscall, runs.getLast().patched().calls().get(call)).toString(),
              Answer.of(syscall, runs.getLast().base().calls().get(call)).toString(),
              differences.stream().allMatch(run -> run.stream().anyMatch(d -> d.call() == call))));
    }
    return rows;
  }
}
