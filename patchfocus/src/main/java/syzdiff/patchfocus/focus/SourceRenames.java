package syzdiff.patchfocus.focus;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.patchfocus.series.Series;

/** Finds renamed functions in the patch's text. One that is inlined has no symbol to compare. */
final class SourceRenames {
  private static final Pattern SIGNATURE =
      Pattern.compile("(\\w[\\w *]{0,200}?)\\b(\\w++)(\\([^;]*+)");

  private SourceRenames() {}

  /** From the final name to the first, with those that the binaries show. */
  static Map<String, String> of(@Nullable Series series, @Nullable BinaryDiff diff) {
    Map<String, String> renames = new TreeMap<>();
    for (FileChange change : series == null ? List.<FileChange>of() : series.changes()) {
      change.hunks().forEach(hunk -> add(hunk, renames));
    }
    renames.putAll(diff == null ? Map.of() : diff.renames());
    return renames;
  }

  private static void add(Hunk hunk, Map<String, String> renames) {
    Matcher removed = null;
    for (HunkLine line : hunk.lines()) {
      Matcher signature = SIGNATURE.matcher(line.text());
      if (line.kind() == HunkLine.Kind.CONTEXT) {
        removed = null;
      } else if (signature.matches() && line.kind() == HunkLine.Kind.REMOVED) {
        removed = signature;
      } else if (signature.matches()
          && removed != null
          && removed.group(1).equals(signature.group(1))
          && removed.group(3).equals(signature.group(3))
          && !removed.group(2).equals(signature.group(2))) {
        String earlier = renames.remove(removed.group(2));
        renames.put(signature.group(2), earlier == null ? removed.group(2) : earlier);
      }
    }
  }
}
