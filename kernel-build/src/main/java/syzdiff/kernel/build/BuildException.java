package syzdiff.kernel.build;

import java.util.List;
import java.util.regex.Pattern;
import syzdiff.prog.error.UserException;

/** The kernel's own build failed. A fault of the machine, such as a full disk, is not one. */
public final class BuildException extends UserException {
  private static final long serialVersionUID = 1;

  private static final Pattern ERROR =
      Pattern.compile("(?i:error)[: ]|undefined reference|multiple definition|\\*\\*\\* ");
  private static final int MAX_ERROR_LENGTH = 300;

  private final String firstError;
  private final String log;

  BuildException(String log) {
    this(firstError(log), log);
  }

  private BuildException(String firstError, String log) {
    super("the kernel does not build: " + firstError);
    this.firstError = firstError;
    this.log = log;
  }

  private static String firstError(String log) {
    List<String> lines = log.lines().filter(line -> !line.isBlank()).toList();
    String line =
        lines.stream()
            // Quoted source lines are indented, and may well have the word in them.
            .filter(candidate -> !candidate.startsWith(" ") && ERROR.matcher(candidate).find())
            .findFirst()
            .orElse(lines.isEmpty() ? "make failed and printed nothing" : lines.getLast());
    return line.substring(0, Math.min(line.length(), MAX_ERROR_LENGTH));
  }

  /** The line that most likely names the cause. Untrusted text. */
  public String firstError() {
    return firstError;
  }

  /** The end of make's output, with paths from the tree's root. Untrusted text. */
  public String log() {
    return log;
  }
}
