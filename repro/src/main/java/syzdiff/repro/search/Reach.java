package syzdiff.repro.search;

import java.util.List;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/** Finds out whether a crashing program runs changed code on its way to the crash. */
public final class Reach {
  private Reach() {}

  /**
   * A run that crashes returns no coverage, so this tries ever longer beginnings of each program.
   */
  public static boolean reachesPatch(Lab lab, Bench patched, List<Program> programs)
      throws InterruptedException {
    RunOptions covered = Recipe.CLEAN.withCollect(Collect.COVERAGE);
    for (Program program : programs) {
      for (int length = 1; length <= program.size(); length++) {
        Recipe beginning = Recipe.once(new Program(program.calls().subList(0, length)));
        if (!(patched.run(beginning.withOptions(covered)) instanceof Trial.Survived survived)) {
          break;
        }
        if (survived.results().stream().anyMatch(lab.patch().reachedBy())) {
          return true;
        }
      }
    }
    return false;
  }
}
