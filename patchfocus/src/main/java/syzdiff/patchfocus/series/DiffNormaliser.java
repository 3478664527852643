package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.error.UserException;

/**
 * Picks the diff out of a message and writes it again exactly as git would. JGit silently misreads
 * anything else, and patch(1) needs one prefix depth.
 */
final class DiffNormaliser {
  static final Pattern HUNK =
      Pattern.compile(
          "@@ -(\\d{1,8})(?:,(\\d{1,8}))? \\+(\\d{1,8})(?:,(\\d{1,8}))? @@.*", Pattern.DOTALL);
  private static final Pattern MOVE =
      Pattern.compile("(rename|copy) (from|to) (.+)", Pattern.DOTALL);
  private static final Pattern ATTRIBUTE =
      Pattern.compile(
          "(old|new|new file|deleted file) mode [0-7]{6}|(dis)?similarity index \\d{1,3}%"
              + "|index [0-9a-f]{1,64}\\.\\.[0-9a-f]{1,64}( [0-7]{6})?");
  private static final Pattern BINARY_DATA =
      Pattern.compile("(literal|delta) \\d{1,9}|[A-Za-z]\\S+|");

  /** Editors drop blank lines at the end of a file, and a hunk has at most this much context. */
  private static final int MAX_LOST_CONTEXT = 3;

  private final Message message;
  private final String[] lines;
  private final StringBuilder out = new StringBuilder();
  private int at;

  /** Whether the carriage returns in the current file's lines came from saving the diff. */
  private boolean crlf;

  private DiffNormaliser(Message message) {
    this.message = message;
    this.lines = message.body().split("\n");
  }

  /** Empty if the message holds no diff. */
  static byte[] normalise(Message message) {
    return new DiffNormaliser(message).run().getBytes(ISO_8859_1);
  }

  private String run() {
    while (at < lines.length) {
      crlf = lines[at].endsWith("\r");
      if (has(0, "diff --git ")) {
        gitFile();
      } else if (has(0, "--- ") && has(1, "+++ ") && has(2, "@@ ")) {
        plainFile();
      } else if (has(0, "diff --cc ") || (has(0, "*** ") && has(2, "***************"))) {
        throw malformed(
            "this is a merge or context diff. Make a unified one, with diff -u or git diff");
      } else if (HUNK.matcher(line()).matches() && !out.isEmpty()) {
        throw malformed(
            "this hunk follows no file header, or the hunk before it is longer than it says");
      } else {
        at++;
      }
    }
    return out.toString();
  }

  private void gitFile() {
    String oldPath = DiffPaths.ofGitLine(line().substring("diff --git ".length()).strip());
    String newPath = oldPath;
    List<String> attributes = new ArrayList<>();
    for (at++; at < lines.length; at++) {
      String line = line().stripTrailing();
      Matcher move = MOVE.matcher(line);
      if (move.matches()) {
        String path = checked(DiffPaths.unquote(move.group(3)));
        oldPath = move.group(2).equals("from") ? path : oldPath;
        newPath = move.group(2).equals("to") ? path : newPath;
        attributes.add(move.group(1) + " " + move.group(2) + " " + DiffPaths.quote(path));
      } else if (ATTRIBUTE.matcher(line).matches()) {
        attributes.add(line);
      } else {
        break;
      }
    }
    boolean created = attributes.stream().anyMatch(line -> line.startsWith("new file"));
    boolean deleted = attributes.stream().anyMatch(line -> line.startsWith("deleted file"));
    if (has(0, "--- ") && has(1, "+++ ")) {
      header(oldPath, newPath, attributes);
      created |= has(0, "--- /dev/null");
      deleted |= has(1, "+++ /dev/null");
      hunks(created ? null : oldPath, deleted ? null : newPath);
    } else if (has(0, "GIT binary patch") || has(0, "Binary files ")) {
      header(oldPath, newPath, attributes);
      binary();
    } else if (attributes.stream().anyMatch(line -> !line.startsWith("index"))) {
      header(oldPath, newPath, attributes);
    } else if (!attributes.isEmpty()) {
      throw malformed("the diff of " + newPath + " has no hunks");
    }
  }

  private void plainFile() {
    String oldField = line().substring(4);
    String newField = lines[at + 1].substring(4);
    String oldName = DiffPaths.name(oldField);
    String newName = DiffPaths.name(newField);
    if (oldName == null && newName == null) {
      throw malformed("both sides of the diff are /dev/null");
    }
    String path = DiffPaths.ofPlainNames(oldName, newName);
    boolean created = oldName == null || has(2, "@@ -0,0 ");
    boolean deleted =
        newName == null || (DiffPaths.datedAtEpoch(newField) && lines[at + 2].contains(" +0,0 @@"));
    header(
        path,
        path,
        deleted || created
            ? List.of((deleted ? "deleted" : "new") + " file mode 100644")
            : List.of());
    hunks(created ? null : path, deleted ? null : path);
  }

  private void header(String oldPath, String newPath, List<String> attributes) {
    emit("diff --git " + side("a/", checked(oldPath)) + " " + side("b/", checked(newPath)));
    attributes.forEach(this::emit);
  }

  private void binary() {
    boolean data = has(0, "GIT");
    emit(line());
    for (at++; data && at < lines.length && BINARY_DATA.matcher(line()).matches(); at++) {
      emit(line());
    }
    if (data && at == lines.length) {
      emit("");
    }
  }

  private void hunks(@Nullable String oldPath, @Nullable String newPath) {
    if (oldPath == null && newPath == null) {
      throw malformed("the file is both new and deleted");
    }
    emit("--- " + side("a/", oldPath));
    emit("+++ " + side("b/", newPath));
    at += 2;
    do {
      hunk();
      while (at < lines.length && line().isBlank()) {
        at++;
      }
    } while (has(0, "@@ "));
  }

  private void hunk() {
    Matcher header = HUNK.matcher(at < lines.length ? line() : "");
    if (!header.matches()) {
      throw malformed("expected a hunk header such as \"@@ -10,7 +10,8 @@\"");
    }
    int oldLeft = header.group(2) == null ? 1 : Integer.parseInt(header.group(2));
    int newLeft = header.group(4) == null ? 1 : Integer.parseInt(header.group(4));
    emit(line());
    boolean changes = false;
    for (at++; oldLeft > 0 || newLeft > 0 || has(0, "\\"); at++) {
      boolean lost = changes && oldLeft == newLeft && oldLeft <= MAX_LOST_CONTEXT;
      if (at >= lines.length && !lost) {
        throw malformed("the patch ends in the middle of a hunk");
      }
      String line = at < lines.length ? line() : "";
      if (line.isEmpty() || line.startsWith("\t")) {
        line = " " + line;
      }
      char sign = line.charAt(0);
      oldLeft -= sign == ' ' || sign == '-' ? 1 : 0;
      newLeft -= sign == ' ' || sign == '+' ? 1 : 0;
      changes |= sign == '+' || sign == '-';
      if (" +-\\".indexOf(sign) < 0 || oldLeft < 0 || newLeft < 0) {
        throw malformed(
            "the hunk does not have the lines that its header counts; a mailer or editor may have"
                + " wrapped or cut it. Save the patch again, unchanged");
      }
      emit(line);
    }
    if (has(0, "+") && !has(0, "+++ ")) {
      throw malformed("the hunk has more lines than its header counts");
    }
  }

  private String checked(String path) {
    if (path.length() > DiffPaths.MAX_LENGTH) {
      throw malformed("a path is longer than the limit of " + DiffPaths.MAX_LENGTH + " characters");
    }
    if (!DiffPaths.staysInTree(path)) {
      throw malformed(
          "the path " + DiffPaths.quote(path) + " is not a file inside the kernel tree");
    }
    return path;
  }

  private static String side(String prefix, @Nullable String path) {
    if (path == null) {
      return "/dev/null";
    }
    String quoted = DiffPaths.quote(prefix + path);
    return quoted.contains(" ") && !quoted.startsWith("\"") ? '"' + quoted + '"' : quoted;
  }

  private String line() {
    String line = lines[at];
    return crlf && line.endsWith("\r") ? line.substring(0, line.length() - 1) : line;
  }

  private boolean has(int ahead, String prefix) {
    return at + ahead < lines.length && lines[at + ahead].startsWith(prefix);
  }

  private void emit(String line) {
    out.append(line).append('\n');
  }

  private UserException malformed(String why) {
    return new UserException(
        "%s, line %d: malformed patch: %s."
            .formatted(message.origin(), message.firstLine() + at, why));
  }
}
