package syzdiff.app.single;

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

/** A program's text, and what to call it. */
public record ProgramFile(String name, String text) {
  public static ProgramFile read(Path file) {
    return new ProgramFile(file.toString(), UserFiles.readText(file, "the program"));
  }

  /** The one program, or all of them if the text is an execution log. */
  List<Program> programs(Target target) {
    try {
      List<Program> programs =
          text.contains("executing program ")
              ? ExecutionLog.parse(target, text).stream().map(ExecutionLog.Entry::program).toList()
              : List.of(ProgramText.parse(target, text, Strictness.LENIENT));
      if (programs.stream().allMatch(Program::isEmpty)) {
        throw new UserException(name + " holds no program.");
      }
      return programs;
    } catch (ProgramSyntaxException e) {
      throw new UserException(name + ": " + e.getMessage(), e);
    }
  }
}
