package syzdiff.repro.loop;

import java.time.Duration;
import java.util.List;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Recipe;

/** The ways to run a crash's own programs again. */
final class Replays {
  private Replays() {}

  /** The program that was running, if any was, in a process of its own. */
  static Recipe lastProgram(Crash crash) {
    List<Program> all = crash.lastPrograms();
    return wholeLog(crash)
        .withPrograms(all.isEmpty() ? all : List.of(all.getLast()))
        .withOptions(Recipe.CLEAN);
  }

  /** All of them, as fuzzing ran them. */
  static Recipe wholeLog(Crash crash) {
    return new Recipe(crash.lastPrograms(), RunOptions.FUZZ, Duration.ZERO, Recipe.SHORT_LINGER);
  }
}
