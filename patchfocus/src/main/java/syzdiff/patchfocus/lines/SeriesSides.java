package syzdiff.patchfocus.lines;

import com.google.common.base.CharMatcher;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/**
 * The source before and after a series. Base's text comes from undoing the series, so base needs no
 * source tree of its own.
 */
@Internal
public final class SeriesSides {
  private static final Pattern HELP = Pattern.compile("(---)?help(---)?");
  private static final Pattern PROMPT =
      Pattern.compile("^(bool|tristate|int|hex|string|prompt|menu|comment)\\s++\".*\"");

  private final SourceTree patched;
  private final SourceTree base;
  private final Map<String, List<ChangedLine>> patchedLines;
  private final Map<String, List<ChangedLine>> baseLines;
  private final Set<String> edited = new HashSet<>();

  /** {@code series} must be numbered as it lies in {@code patched}. */
  public SeriesSides(Series series, SourceTree patched) {
    this.patched = patched;
    Map<String, List<String>> texts = new HashMap<>();
    List<FileChange> undone = new ArrayList<>();
    for (FileChange change : series.changes().reversed()) {
      undone.add(reverse(change));
      List<String> after = texts.computeIfAbsent(change.path(), patched::lines);
      if (!change.path().equals(change.oldPath())) {
        texts.put(change.path(), List.of());
      }
      if (change.oldPath() != null && !change.copy()) {
        texts.put(change.oldPath(), undo(change, after));
      }
    }
    base = patched.with(texts);
    patchedLines = series.changedLines();
    baseLines = Series.of(List.of(new Patch("", "", "", new byte[0], undone))).changedLines();
    for (FileChange change : series.changes()) {
      if (isEdit(change, patched, base)) {
        edited.add(change.path());
        edited.add(Objects.requireNonNullElse(change.oldPath(), change.path()));
      }
    }
  }

  public SourceTree patched() {
    return patched;
  }

  public SourceTree base() {
    return base;
  }

  public Map<String, List<ChangedLine>> patchedLines() {
    return patchedLines;
  }

  /** Numbered as in base. A line counts as added if the series removes it. */
  public Map<String, List<ChangedLine>> baseLines() {
    return baseLines;
  }

  /** The files, other than documents, in which more changes than comments, help and blanks. */
  public Set<String> edited() {
    return Collections.unmodifiableSet(edited);
  }

  /** The distances by which the series moves lines of source files. */
  public IntSet lineShifts() {
    IntSet shifts = new IntOpenHashSet();
    baseLines.forEach((path, lines) -> {
      if (FileKind.of(path) == FileKind.SOURCE) {
        // Both sides have the same lines, in the same order, between those that only one has.
        IntSet removed = own(lines);
        IntSet added = own(patchedLines.getOrDefault(path, List.of()));
        int before = 1;
        int after = 1;
        int end = lines.isEmpty() ? 0 : lines.getLast().line() + 1;
        while (before <= end) {
          if (removed.contains(before)) {
            before++;
          } else if (added.contains(after)) {
            after++;
          } else {
            shifts.add(after++ - before++);
          }
        }
      }
    });
    shifts.remove(0);
    return shifts;
  }

  private static IntSet own(List<ChangedLine> lines) {
    return IntOpenHashSet.toSet(
        lines.stream().filter(ChangedLine::added).mapToInt(ChangedLine::line));
  }

  private static boolean isEdit(FileChange change, SourceTree patched, SourceTree base) {
    FileKind kind = FileKind.of(change.path());
    return switch (kind) {
      case DOCUMENT -> false;
      case SOURCE -> !CommentChanges.only(change);
      case OTHER -> true;
      case MAKEFILE, KCONFIG ->
          !rules(kind, textOf(change, base, Hunk::oldSide))
              .equals(rules(kind, textOf(change, patched, Hunk::newSide)));
    };
  }

  /** The whole file, or without a source tree what the hunks show of it. */
  private static List<String> textOf(
      FileChange change, SourceTree tree, Function<Hunk, List<String>> side) {
    List<String> whole = tree.lines(change.path());
    return whole.isEmpty()
        ? change.hunks().stream().map(side).flatMap(List::stream).toList()
        : whole;
  }

  /** The lines of a Makefile or a Kconfig file, without what is only there for people. */
  private static List<String> rules(FileKind kind, List<String> lines) {
    List<String> rules = new ArrayList<>();
    boolean startsHelp = false;
    int helpIndent = Integer.MAX_VALUE;
    for (String line : lines) {
      String text = CharMatcher.whitespace().trimAndCollapseFrom(line, ' ');
      if (text.isEmpty()) {
        continue;
      }
      // Help ends at the first line that is indented less than its own first line.
      int indent =
          line.substring(0, line.indexOf(text.charAt(0))).replace("\t", " ".repeat(8)).length();
      helpIndent = startsHelp ? Math.max(1, indent) : helpIndent;
      startsHelp = false;
      if (indent < helpIndent) {
        helpIndent = Integer.MAX_VALUE;
        startsHelp = kind == FileKind.KCONFIG && HELP.matcher(text).matches();
        if (!startsHelp && !text.startsWith("#")) {
          rules.add(PROMPT.matcher(text).replaceFirst("$1"));
        }
      }
    }
    return rules;
  }

  private static List<String> undo(FileChange change, List<String> after) {
    if (after.isEmpty() && change.newPath() != null) {
      return after;
    }
    List<String> before = new ArrayList<>();
    int next = 0;
    for (Hunk hunk : change.hunks()) {
      for (; next < hunk.newStart() - 1; next++) {
        before.add(next < after.size() ? after.get(next) : "");
      }
      for (HunkLine line : hunk.lines()) {
        if (line.kind() == HunkLine.Kind.REMOVED) {
          before.add(line.text());
        } else if (line.kind() == HunkLine.Kind.CONTEXT) {
          before.add(next < after.size() ? after.get(next) : "");
        }
        next += line.kind() == HunkLine.Kind.REMOVED ? 0 : 1;
      }
    }
    before.addAll(after.subList(Math.min(next, after.size()), after.size()));
    return before;
  }

  private static FileChange reverse(FileChange change) {
    return change.copy()
        ? new FileChange(change.newPath(), null, false, false, List.of())
        : new FileChange(
            change.newPath(),
            change.oldPath(),
            false,
            change.binary(),
            change.hunks().stream().map(SeriesSides::reverse).toList());
  }

  private static Hunk reverse(Hunk hunk) {
    return new Hunk(
        hunk.newStart(),
        hunk.oldStart(),
        hunk.heading(),
        hunk.lines().stream()
            .map(line ->
                switch (line.kind()) {
                  case CONTEXT -> line;
                  case ADDED -> new HunkLine(HunkLine.Kind.REMOVED, line.text());
                  case REMOVED -> new HunkLine(HunkLine.Kind.ADDED, line.text());
                })
            .toList());
  }
}
