package syzdiff.prog.text;

import java.util.List;
import syzdiff.prog.program.Program;

/**
 * A program with the comments of its text. Test programs state each call's result in one.
 *
 * @param comments for each call, the comment after it or else on the line above; may be empty
 */
public record CommentedProgram(Program program, List<String> comments) {
  public CommentedProgram {
    comments = List.copyOf(comments);
  }
}
