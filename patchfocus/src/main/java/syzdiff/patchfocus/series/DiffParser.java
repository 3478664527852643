package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jgit.diff.DiffEntry.ChangeType;
import org.eclipse.jgit.patch.FileHeader;
import org.eclipse.jgit.patch.FormatError;
import org.eclipse.jgit.patch.HunkHeader;
import syzdiff.patchfocus.series.HunkLine.Kind;
import syzdiff.prog.error.UserException;

/** Reads a normalised diff with JGit. */
final class DiffParser {
  private DiffParser() {}

  static List<FileChange> parse(String origin, byte[] diff) {
    org.eclipse.jgit.patch.Patch patch = new org.eclipse.jgit.patch.Patch();
    patch.parse(diff, 0, diff.length);
    for (FormatError error : patch.getErrors()) {
      if (error.getSeverity() == FormatError.Severity.ERROR) {
        throw new UserException(origin + ": malformed patch: " + error.getMessage() + ".");
      }
    }
    return patch.getFiles().stream().map(file -> change(origin, file)).toList();
  }

  private static FileChange change(String origin, FileHeader file) {
    ChangeType type = file.getChangeType();
    return new FileChange(
        type == ChangeType.ADD ? null : checked(origin, file.getOldPath()),
        type == ChangeType.DELETE ? null : checked(origin, file.getNewPath()),
        type == ChangeType.COPY,
        file.getPatchType() != FileHeader.PatchType.UNIFIED,
        file.getHunks().stream().map(DiffParser::hunk).toList());
  }

  private static String checked(String origin, String path) {
    if (path == null || !DiffPaths.staysInTree(path)) {
      throw new UserException(origin + ": malformed patch: a file header contradicts itself.");
    }
    return path;
  }

  private static Hunk hunk(HunkHeader header) {
    int start = header.getStartOffset();
    String[] text =
        new String(header.getBuffer(), start, header.getEndOffset() - start, ISO_8859_1)
            .split("\n");
    List<HunkLine> lines = new ArrayList<>();
    for (int i = 1; i < text.length; i++) {
      String content = RawText.decode(text[i].substring(1));
      switch (text[i].charAt(0)) {
        case ' ' -> lines.add(new HunkLine(Kind.CONTEXT, content));
        case '+' -> lines.add(new HunkLine(Kind.ADDED, content));
        case '-' -> lines.add(new HunkLine(Kind.REMOVED, content));
        default -> {} // "\ No newline at end of file"
      }
    }
    // An empty side is numbered by the line before it.
    return new Hunk(
        header.getOldImage().getStartLine() + (header.getOldImage().getLineCount() == 0 ? 1 : 0),
        header.getNewStartLine() + (header.getNewLineCount() == 0 ? 1 : 0),
        RawText.decode(text[0].substring(text[0].indexOf("@@", 2) + 2)).strip(),
        lines);
  }
}
