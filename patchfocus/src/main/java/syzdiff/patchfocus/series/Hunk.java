package syzdiff.patchfocus.series;

import java.util.List;
import syzdiff.patchfocus.series.HunkLine.Kind;

/**
 * A run of changes with its context.
 *
 * @param oldStart the number of its first line before the change; if that side is empty, of the
 *     line that follows
 * @param newStart the same, after the change
 * @param heading the text after the second {@code @@}, usually the enclosing function
 */
public record Hunk(int oldStart, int newStart, String heading, List<HunkLine> lines) {
  public Hunk {
    lines = List.copyOf(lines);
  }

  public List<String> oldSide() {
    return without(Kind.ADDED);
  }

  public List<String> newSide() {
    return without(Kind.REMOVED);
  }

  private List<String> without(Kind kind) {
    return lines.stream().filter(line -> line.kind() != kind).map(HunkLine::text).toList();
  }
}
