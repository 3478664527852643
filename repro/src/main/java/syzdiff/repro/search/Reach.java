package syzdiff.repro.search;

import java.util.List;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/** Finds out whether a crashing program runs changed code on its way to the crash. */
public final class Reach {
  private static final RunOptions COVERED = Recipe.CLEAN.withCollect(Collect.COVERAGE);

  private Reach() {}

  /** Sees all that the programs cover, unless the kernel does not live to tell. */
  public static boolean reachesPastCrash(Lab lab, Bench patched, List<Program> programs)
      throws InterruptedException {
    return reaches(lab, programs, patched.runPastCrash(programs, COVERED));
  }

  private static boolean reaches(Lab lab, List<Program> programs, List<Result> results) {
    boolean reached = false;
    for (int i = 0; i < results.size(); i++) {
      reached |= lab.patch().reachedBy().test(programs.get(i), results.get(i));
    }
    return reached;
  }

  /** Runs the programs past their crash, and failing that, ever longer beginnings of each. */
  public static boolean reachesPatch(Lab lab, Bench patched, List<Program> programs)
      throws InterruptedException {
    List<Result> results = patched.runPastCrash(programs, COVERED);
    if (reaches(lab, programs, results)) {
      return true;
    }
    if (results.size() == programs.size()
        && results.stream().allMatch(result -> result.outcome() == Result.Outcome.COMPLETED)) {
      return false;
    }
    for (Program program : programs) {
      for (int length = 1; length <= program.size(); length++) {
        Program beginning = new Program(program.calls().subList(0, length));
        if (!(patched.run(Recipe.once(beginning).withOptions(COVERED))
            instanceof Trial.Survived survived)) {
          break;
        }
        if (lab.patch().reachedBy().test(beginning, survived.results().getFirst())) {
          return true;
        }
      }
    }
    return false;
  }
}
