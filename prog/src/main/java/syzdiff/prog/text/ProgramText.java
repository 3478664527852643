package syzdiff.prog.text;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Target;

/** Writes and reads programs, one call a line. */
public final class ProgramText {
  /** The most that a corpus.db can hold for one program. */
  public static final int MAX_LENGTH = 16 << 20;

  /** Room to fill the data area four times over. */
  private static final long MAX_EXPANDED_BYTES = 64 << 20;

  private static final String BYTE_ORDER_MARK = "\ufeff";

  private ProgramText() {}

  /** The program's text, which parses strictly into an equal program. */
  public static String format(Program program) {
    StringBuilder out = new StringBuilder();
    program.calls().forEach(new ProgramWriter(out)::call);
    return out.toString();
  }

  /**
   * Reads a program. The result is valid, and calls that would wreck the VM are neutralised.
   *
   * @throws ProgramSyntaxException with the line and column of the first error
   */
  public static Program parse(Target target, String text, Strictness strictness) {
    return parseWithComments(target, text, strictness).program();
  }

  /** Like {@link #parse}, but keeps each call's comment. See also {@link Requirements}. */
  public static CommentedProgram parseWithComments(
      Target target, String text, Strictness strictness) {
    if (text.length() > MAX_LENGTH) {
      throw new ProgramSyntaxException(
          "a program's text has at most " + (MAX_LENGTH >> 20) + " MiB");
    }
    String body = text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    Addresses addresses = new Addresses();
    CommentedProgram program = read(target, body, strictness, addresses);
    return addresses.mayOverlap()
        ? read(target, body, strictness, addresses.avoidingGiven())
        : program;
  }

  /** The names of the calls in a text, as far as that can be told without descriptions. */
  public static List<String> callNames(String text) {
    List<String> names = new ArrayList<>();
    for (String line : text.lines().toList()) {
      int arguments = line.indexOf('(');
      if (arguments > 0 && !line.strip().startsWith("#")) {
        names.add(line.substring(line.lastIndexOf('=', arguments) + 1, arguments).strip());
      }
    }
    return names;
  }

  private static CommentedProgram read(
      Target target, String text, Strictness strictness, Addresses addresses) {
    ProgramReader reader =
        new ProgramReader(target, strictness, addresses, new Budget(MAX_EXPANDED_BYTES));
    List<String> comments = new ArrayList<>();
    String above = "";
    Iterator<String> lines = text.lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = lines.next();
      String content = line.strip();
      if (content.startsWith("#")) {
        above = Requirements.isStatedBy(content) ? "" : content.substring(1).strip();
        continue;
      }
      if (!content.isEmpty()) {
        String after = reader.add(line, number);
        comments.add(after.isEmpty() ? above : after);
      }
      above = "";
    }
    return new CommentedProgram(reader.program(), comments);
  }
}
