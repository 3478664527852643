package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.loop.Recheck;
import syzdiff.repro.output.ReturnedData;

/** Says which of two answers a third kernel gives, such as one with part of a series applied. */
@Internal
public final class ChangeRecheck {
  private static final int RUNS = 4;

  private ChangeRecheck() {}

  /** Whether the finding's folder says what differs. Those of earlier releases do not. */
  public static boolean knows(Finding finding, Findings findings) {
    return ChangeFiles.difference(findings, finding).isPresent()
        || ChangeFiles.data(findings, finding).isPresent();
  }

  public static Recheck.Answer of(
      Finding finding, Findings findings, Target target, MachinePool pool)
      throws InterruptedException {
    Reproducer reproducer = finding.reproducer();
    if (reproducer == null) {
      return Recheck.Answer.UNKNOWN;
    }
    Program program = Recipe.of(target, reproducer).programs().getFirst();
    Optional<Difference> difference = ChangeFiles.difference(findings, finding);
    Optional<DataDifference> data = ChangeFiles.data(findings, finding);
    try (Bench bench = Bench.alone(pool)) {
      if (difference.isPresent() && difference.get().call() < program.size()) {
        return ofAnswer(bench, program, difference.get());
      }
      return data.isPresent() && data.get().place().call() < program.size()
          ? ofData(bench, program, data.get())
          : Recheck.Answer.UNKNOWN;
    } catch (AbandonedException e) {
      return Recheck.Answer.UNKNOWN;
    }
  }

  private static Recheck.Answer ofAnswer(Bench bench, Program program, Difference difference)
      throws InterruptedException {
    Syscall call = program.call(difference.call()).syscall();
    List<Answer> answers = new ArrayList<>();
    for (int i = 0; i < RUNS; i++) {
      answers.add(
          Answer.of(call, run(bench, program, Recipe.CLEAN).calls().get(difference.call())));
    }
    return verdict(
        answers.stream().allMatch(difference.patched()::equals),
        answers.stream().allMatch(difference.base()::equals));
  }

  private static Recheck.Answer ofData(Bench bench, Program program, DataDifference difference)
      throws InterruptedException {
    List<ReturnedData> runs = new ArrayList<>();
    for (RunOptions options : difference.symptom().options(RUNS)) {
      runs.add(new ReturnedData(program, run(bench, program, options), options.poison()));
    }
    return verdict(difference.showsIn(runs), difference.isAbsentFrom(runs));
  }

  private static Recheck.Answer verdict(boolean likePatched, boolean likeBase) {
    if (likePatched) {
      return Recheck.Answer.SHOWS;
    }
    return likeBase ? Recheck.Answer.SURVIVES : Recheck.Answer.UNKNOWN;
  }

  private static Result run(Bench bench, Program program, RunOptions options)
      throws InterruptedException {
    bench.restore();
    if (bench.run(Recipe.once(program).withOptions(options)) instanceof Trial.Survived survived) {
      return survived.results().getFirst();
    }
    throw new AbandonedException("it crashed");
  }
}
