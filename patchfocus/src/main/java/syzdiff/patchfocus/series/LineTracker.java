package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import syzdiff.prog.error.UserException;

/** Carries the changed lines of each patch through the patches after it. */
final class LineTracker {
  /** Each change to a file moves all its earlier marks. */
  static final long MAX_CARRIED = 10_000_000;

  /** The marks from earlier patches, ascending, and the next of them to carry over. */
  private final List<ChangedLine> earlier;

  private int next;
  private final TreeMap<Integer, ChangedLine> marks = new TreeMap<>();

  private LineTracker(List<ChangedLine> earlier) {
    this.earlier = earlier;
  }

  static SortedMap<String, List<ChangedLine>> follow(List<FileChange> changes) {
    SortedMap<String, List<ChangedLine>> files = new TreeMap<>();
    long carried = 0;
    for (FileChange change : changes) {
      List<ChangedLine> earlier = List.of();
      String oldPath = change.oldPath();
      if (oldPath != null) {
        earlier = files.getOrDefault(oldPath, List.of());
        carried += earlier.size();
        if (carried > MAX_CARRIED) {
          throw new UserException(
              ("the patches change %s so often that over %d changed lines would have to be renumbered."
                      + " Squash them into fewer patches.")
                  .formatted(oldPath, MAX_CARRIED));
        }
        if (!change.copy()) {
          files.remove(oldPath);
        }
      }
      files.put(
          change.path(),
          change.newPath() == null ? List.of() : new LineTracker(earlier).apply(change.hunks()));
    }
    return Collections.unmodifiableSortedMap(files);
  }

  private List<ChangedLine> apply(List<Hunk> hunks) {
    int shift = 0;
    for (Hunk hunk : hunks) {
      carryBelow(hunk.oldStart(), hunk.newStart() - hunk.oldStart());
      shift = apply(hunk);
    }
    carryBelow(Integer.MAX_VALUE, shift);
    return List.copyOf(marks.values());
  }

  /** Returns how far the lines after the hunk move. */
  private int apply(Hunk hunk) {
    int oldLine = hunk.oldStart();
    int newLine = hunk.newStart();
    String previous = "";
    List<HunkLine.Kind> run = new ArrayList<>();
    for (HunkLine line : hunk.lines()) {
      switch (line.kind()) {
        case CONTEXT -> {
          if (onlyRemoves(run)) {
            mark(new ChangedLine(newLine - 1, previous, false));
            mark(new ChangedLine(newLine, line.text(), false));
          }
          run.clear();
          carryBelow(oldLine + 1, newLine - oldLine);
          previous = line.text();
          oldLine++;
          newLine++;
        }
        case ADDED -> {
          run.add(line.kind());
          mark(new ChangedLine(newLine++, line.text(), true));
        }
        case REMOVED -> {
          run.add(line.kind());
          while (next < earlier.size() && earlier.get(next).line() <= oldLine) {
            next++;
          }
          oldLine++;
        }
      }
    }
    if (onlyRemoves(run)) {
      mark(new ChangedLine(newLine - 1, previous, false));
      // With context before the deletion and none after it, the file ends here.
      if (run.size() == hunk.lines().size()) {
        mark(new ChangedLine(newLine, "", false));
      }
    }
    return newLine - oldLine;
  }

  private static boolean onlyRemoves(List<HunkLine.Kind> run) {
    return !run.isEmpty() && !run.contains(HunkLine.Kind.ADDED);
  }

  private void carryBelow(int oldLine, int shift) {
    for (; next < earlier.size() && earlier.get(next).line() < oldLine; next++) {
      ChangedLine line = earlier.get(next);
      mark(new ChangedLine(line.line() + shift, line.text(), line.added()));
    }
  }

  private void mark(ChangedLine line) {
    if (line.line() > 0) {
      marks.merge(line.line(), line, (first, second) -> first.added() ? first : second);
    }
  }
}
