package syzdiff.app.single;

import syzdiff.app.text.UserFiles;
import java.nio.file.Files;
import java.io.IOException;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import syzdiff.prog.text.ExecutionLog;
import java.util.List;
import java.nio.file.Path;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;
import syzdiff.prog.error.UserException;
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
