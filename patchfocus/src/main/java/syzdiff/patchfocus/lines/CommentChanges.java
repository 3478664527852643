package syzdiff.patchfocus.lines;

import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.regex.Pattern;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.source.CodeText;

/** Tells from the hunks alone whether they touch only comments, indentation and blank lines. */
final class CommentChanges {
  private static final Pattern COMMENT_BODY = Pattern.compile("\\s++\\*(\\s|/|$)");

  private CommentChanges() {}

  static boolean only(FileChange change) {
    return change.path().equals(change.oldPath())
        && change.hunks().stream().allMatch(CommentChanges::only);
  }

  private static boolean only(Hunk hunk) {
    return code(hunk.oldSide()).equals(code(hunk.newSide()));
  }

  private static List<String> code(List<String> side) {
    // A line of code may start with a star too, but then the lines after it do not.
    List<String> head = side.stream().takeWhile(line -> !line.contains("*/")).toList();
    boolean inComment =
        head.stream().allMatch(line -> COMMENT_BODY.matcher(line).lookingAt())
            && !side.isEmpty()
            && COMMENT_BODY.matcher(side.getFirst()).lookingAt()
            && side.stream().limit(head.size() + 1L).noneMatch(line -> line.endsWith(";"));
    return CodeText.strip(side, inComment, true).stream()
        .map(line ->
            line.contains("\"")
                ? line.strip()
                : CharMatcher.whitespace().trimAndCollapseFrom(line, ' '))
        .filter(line -> !line.isEmpty())
        .toList();
  }
}
