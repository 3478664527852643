package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.minimization.Minimized;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.program.Program;
import syzdiff.repro.behaviour.Reruns.Pair;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.CallReach;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.output.ReturnedData;
import syzdiff.repro.output.ReturnedData.FieldAt;

/**
 * Decides whether fields that differ are the patch's doing. A field counts only while base gives it
 * one value in every run. Reruns on VMs that are fuzzing rule out clocks and counters, the saved
 * states what fuzzing left behind, and new boots what a boot draws by lot. Each method throws
 * {@link AbandonedException} if the check is cancelled, or a VM crashes or is lost.
 */
final class DataTrial {
  private static final int MAX_MINIMISING_RUNS = 24;

  /** A field of a few bits can come out alike in two boots by chance. Poison cannot. */
  private static final int NEW_BOOTS = 2;

  /** A small program that shows a difference beside the fuzzing, with its runs so far. */
  record Candidate(Program program, DataDifference difference, List<Pair<ReturnedData>> runs) {}

  /** One that held in all its runs. */
  record Proof(Candidate candidate, Tally tally) {}

  private record Sign(Symptom symptom, FieldAt place) {}

  private final PatchFacts patch;
  private final Reruns reruns;
  private final int runsPerStep;
  private int minimisingRuns;

  DataTrial(PatchFacts patch, Reruns reruns, int runsPerStep) {
    this.patch = patch;
    this.reruns = reruns;
    // One run cannot tell a constant from a clock.
    this.runsPerStep = Math.max(2, runsPerStep);
  }

  /** One run on both kernels, beside the fuzzing. */
  Pair<ReturnedData> onBoth(Program program) throws InterruptedException {
    return onBoth(program, Symptom.WITH_DATA);
  }

  Pair<ReturnedData> onBoth(Program program, RunOptions options) throws InterruptedException {
    return decode(
        program,
        reruns
            .besideFuzzing(program, options)
            .orElseThrow(() -> new AbandonedException("a VM crashed or was lost")),
        0);
  }

  ReturnedData onPatched(Program program, RunOptions options) throws InterruptedException {
    return new ReturnedData(program, reruns.onPatched(program, options), options.poison());
  }

  /** The steps that reserve no VM. {@code suspects} differed in the {@code first} run. */
  Optional<Candidate> narrow(Program program, Pair<ReturnedData> first, List<FieldAt> suspects)
      throws InterruptedException {
    List<Pair<ReturnedData>> runs = new ArrayList<>(List.of(first));
    List<FieldAt> steady = suspects;
    while (runs.size() < runsPerStep && !steady.isEmpty()) {
      runs.add(onBoth(program));
      steady = steady.stream().filter(place -> isConstant(base(runs), place)).toList();
    }
    Optional<Sign> sign = steady.isEmpty() ? Optional.empty() : diagnose(program, runs, steady);
    if (sign.isEmpty()) {
      return Optional.empty();
    }
    int call = sign.get().place().call();
    Program cut = program.retainIndices(index -> index <= call);
    return causes(cut, sign.get()).isEmpty() ? Optional.empty() : minimise(cut, sign.get());
  }

  private Optional<Sign> diagnose(
      Program program, List<Pair<ReturnedData>> runs, List<FieldAt> steady)
      throws InterruptedException {
    if (steady.stream().anyMatch(place -> !isConstant(patched(runs), place))) {
      List<ReturnedData> poisoned = new ArrayList<>();
      for (RunOptions options : Symptom.POISON.options(1)) {
        poisoned.add(onPatched(program, options));
      }
      for (FieldAt place : steady) {
        if (Symptom.poisonedRuns(poisoned, place) > 0) {
          return Optional.of(new Sign(Symptom.POISON, place));
        }
      }
    }
    Set<FieldAt> always = alwaysDifferent(runs);
    return steady.stream()
        .filter(always::contains)
        .findFirst()
        .map(place -> new Sign(symptom(runs, place), place));
  }

  private Optional<Candidate> minimise(Program whole, Sign sign) throws InterruptedException {
    Minimized small =
        Minimizer.minimize(
            whole,
            sign.place().call(),
            Mode.CALLS,
            (program, call) ->
                minimisingRuns++ < MAX_MINIMISING_RUNS && shows(program, call, sign));
    Program program = small.program();
    FieldAt place = sign.place().inCall(small.call());
    List<String> functions = causes(program, new Sign(sign.symptom(), place));
    if (functions.isEmpty()) {
      return Optional.empty();
    }
    List<Pair<ReturnedData>> runs = new ArrayList<>();
    while (runs.size() < runsPerStep) {
      runs.add(onBoth(program));
    }
    return judge(program, place, sign.symptom() == Symptom.POISON, functions, runs);
  }

  private boolean shows(Program program, int call, Sign sign) throws InterruptedException {
    FieldAt place = sign.place().inCall(call);
    if (sign.symptom() == Symptom.POISON) {
      return onPatched(program, Symptom.POISON.options(1).getFirst()).poisonAt(place) != 0;
    }
    return alwaysDifferent(List.of(onBoth(program))).contains(place);
  }

  /**
   * The changed functions that the difference comes through. None if it needs no call that runs a
   * changed line: two builds differ in ways that are no patch's fault.
   */
  private List<String> causes(Program program, Sign sign) throws InterruptedException {
    int last = sign.place().call();
    Result covered = reruns.onPatched(program, Recipe.CLEAN.withCollect(Collect.COVERAGE));
    List<CallReach> reaches = covered.calls().stream().map(patch.reachOf()).toList();
    List<Integer> reaching =
        IntStream.rangeClosed(0, last)
            .filter(call -> reaches.get(call).ranChangedLine())
            .boxed()
            .toList();
    if (reaching.isEmpty()
        || (reaching.getLast() != last
            && shows(
                program.retainIndices(call -> !reaching.contains(call)),
                last - reaching.size(),
                sign))) {
      return List.of();
    }
    return reaches.get(reaching.getLast()).functions();
  }

  /**
   * The steps on reserved VMs.
   *
   * @param tracedBefore another call has shown the like through these functions, over new boots
   */
  Optional<Proof> confirm(Candidate candidate, boolean tracedBefore) throws InterruptedException {
    Program program = candidate.program();
    DataDifference difference = candidate.difference();
    boolean poison = difference.symptom() == Symptom.POISON;
    List<RunOptions> options = difference.symptom().options(runsPerStep);
    List<Pair<ReturnedData>> runs = new ArrayList<>(candidate.runs());
    int boots = 1 + (tracedBefore ? 0 : poison ? 1 : NEW_BOOTS);
    Optional<Candidate> held = Optional.of(candidate);
    for (int boot = 0; boot < boots && held.isPresent(); boot++) {
      List<Pair<Result>> results = reruns.fromSavedStates(program, options, boot > 0);
      for (int i = 0; i < results.size(); i++) {
        runs.add(decode(program, results.get(i), options.get(i).poison()));
      }
      held = judge(program, difference.place(), poison, difference.functions(), runs);
    }
    int count = boots * options.size();
    int showing = poison ? Symptom.poisonedRuns(patched(runs), difference.place()) : count;
    return held.filter(unused -> 2 * showing >= count)
        .map(proven -> new Proof(proven, new Tally(showing, count, reruns.boots())));
  }

  private static Optional<Candidate> judge(
      Program program,
      FieldAt place,
      boolean poison,
      List<String> functions,
      List<Pair<ReturnedData>> runs) {
    if (!isConstant(base(runs), place) || !(poison || alwaysDifferent(runs).contains(place))) {
      return Optional.empty();
    }
    ReturnedData example =
        patched(runs).stream()
            .filter(run -> run.poisonAt(place) != 0)
            .findFirst()
            .orElse(runs.getLast().patched());
    DataDifference difference =
        new DataDifference(
            poison ? Symptom.POISON : symptom(runs, place),
            program.call(place.call()).syscall().callName(),
            place,
            example.at(place).orElse(null),
            runs.getLast().base().at(place).orElse(null),
            functions);
    return Optional.of(new Candidate(program, difference, List.copyOf(runs)));
  }

  /** The fields that are constant on base, and differ in every run. */
  static List<FieldAt> steadyDifferences(List<Pair<ReturnedData>> runs) {
    Set<FieldAt> always = alwaysDifferent(runs);
    return runs.getLast().patched().differences(runs.getLast().base()).stream()
        .filter(place -> always.contains(place) && isConstant(base(runs), place))
        .toList();
  }

  private static Set<FieldAt> alwaysDifferent(List<Pair<ReturnedData>> runs) {
    Set<FieldAt> always =
        new HashSet<>(runs.getFirst().patched().differences(runs.getFirst().base()));
    for (Pair<ReturnedData> run : runs.subList(1, runs.size())) {
      always.retainAll(new HashSet<>(run.patched().differences(run.base())));
    }
    return always;
  }

  private static Symptom symptom(List<Pair<ReturnedData>> runs, FieldAt place) {
    return isConstant(patched(runs), place) ? Symptom.OTHER_VALUE : Symptom.VARIES;
  }

  private static boolean isConstant(List<ReturnedData> runs, FieldAt place) {
    return runs.stream().map(run -> run.at(place)).distinct().count() == 1;
  }

  private static List<ReturnedData> patched(List<Pair<ReturnedData>> runs) {
    return runs.stream().map(Pair::patched).toList();
  }

  private static List<ReturnedData> base(List<Pair<ReturnedData>> runs) {
    return runs.stream().map(Pair::base).toList();
  }

  private static Pair<ReturnedData> decode(Program program, Pair<Result> run, int poison) {
    return new Pair<>(
        new ReturnedData(program, run.patched(), poison),
        new ReturnedData(program, run.base(), poison));
  }
}
