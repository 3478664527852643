package syzdiff.app.campaign;

import java.nio.file.Path;
import java.util.List;
import syzdiff.app.text.UserFiles;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ExecutionLog;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.lab.Recipe;

/** Reads the files that {@code -repro} names. */
final class KnownReproducers {
  private KnownReproducers() {}

  /** A log may hold console text, which is skipped; in a plain program every line must parse. */
  static List<Program> read(Path file, Target target) {
    String text = UserFiles.readText(file, "the reproducer");
    List<Program> programs;
    try {
      programs =
          text.contains("executing program")
              ? ExecutionLog.parse(target, text).stream().map(ExecutionLog.Entry::program).toList()
              : List.of(ProgramText.parse(target, text, Strictness.LENIENT));
    } catch (ProgramSyntaxException e) {
      throw new UserException(
          file + ": " + e.getMessage() + " (-syzkaller DIR brings in syzkaller's own calls)", e);
    }
    if (programs.stream().allMatch(Program::isEmpty)) {
      throw new UserException("the reproducer " + file + " has no calls");
    }
    return programs;
  }

  /** The programs of another run's reproducer; none if they use calls that have gone since. */
  static List<Program> parse(Reproducer reproducer, Target target) {
    try {
      return Recipe.of(target, reproducer).programs();
    } catch (ProgramSyntaxException e) {
      return List.of();
    }
  }
}
