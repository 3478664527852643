package syzdiff.patchfocus.series;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import syzdiff.patchfocus.series.HunkLine.Kind;
import syzdiff.prog.error.UserException;

/**
 * Finds each hunk in the patched tree by undoing the series in memory, last patch first. Like
 * patch(1), it accepts a hunk at an offset and with some of its outer context changed.
 */
final class HunkLocator {
  /** How many outer context lines may differ at each end, as patch(1) allows by default. */
  private static final int MAX_FUZZ = 2;

  /** Characters read, copied and compared: every hunk may have to search the whole of its file. */
  private static final long MAX_WORK = 1L << 30;

  /** What a line counts for beyond its characters. */
  private static final int LINE_WORK = 16;

  private final Path tree;
  private final Map<String, List<String>> texts = new HashMap<>();
  private long work;

  HunkLocator(Path tree) {
    this.tree = tree;
  }

  List<Patch> locate(List<Patch> patches) {
    List<Patch> located = new ArrayList<>();
    for (Patch patch : patches.reversed()) {
      List<FileChange> files = new ArrayList<>();
      for (FileChange change : patch.files().reversed()) {
        files.add(undo(patch, change));
      }
      located.add(
          new Patch(
              patch.subject(),
              patch.author(),
              patch.messageId(),
              patch.diff(),
              files.reversed(),
              patch.behaviourChanges(),
              patch.recipients()));
    }
    return located.reversed();
  }

  private FileChange undo(Patch patch, FileChange change) {
    if (change.binary()) {
      return change;
    }
    List<String> after = change.newPath() == null ? List.of() : text(patch, change.path());
    spend((long) LINE_WORK * after.size());
    List<String> before = new ArrayList<>();
    List<Hunk> hunks = new ArrayList<>();
    int copied = 0;
    int offset = 0;
    for (Hunk given : change.hunks()) {
      Hunk hunk = find(patch, change, given, after, copied, offset);
      int start = hunk.newStart() - 1;
      before.addAll(after.subList(copied, start));
      hunks.add(new Hunk(before.size() + 1, start + 1, hunk.heading(), hunk.lines()));
      before.addAll(hunk.oldSide());
      copied = start + hunk.newSide().size();
      offset = hunk.newStart() - given.newStart();
    }
    before.addAll(after.subList(copied, after.size()));
    if (change.oldPath() != null && !change.copy()) {
      texts.put(change.oldPath(), before);
    }
    return new FileChange(change.oldPath(), change.newPath(), change.copy(), false, hunks);
  }

  private Hunk find(
      Patch patch, FileChange change, Hunk given, List<String> text, int from, int offset) {
    for (int fuzz = 0; fuzz <= MAX_FUZZ; fuzz++) {
      Hunk hunk = trim(given, fuzz);
      int at = search(text, hunk.newSide(), from, hunk.newStart() - 1 + offset);
      if (at >= 0) {
        return new Hunk(hunk.oldStart(), at + 1, hunk.heading(), hunk.lines());
      }
      if (fuzz == 0 && search(text, hunk.oldSide(), from, hunk.oldStart() - 1) >= 0) {
        // Less context might match by chance, but the old text is there in full.
        throw mismatch(
            patch,
            "%s still has the old text of the hunk at line %d, so the patch is not applied there"
                .formatted(change.path(), given.newStart()));
      }
    }
    throw mismatch(
        patch,
        "the hunk at line %d of %s is not in that file".formatted(given.newStart(), change.path()));
  }

  private static Hunk trim(Hunk hunk, int fuzz) {
    List<HunkLine> lines = hunk.lines();
    int first = 0;
    int end = lines.size();
    while (first < fuzz && first + 1 < end && bothContext(lines, first, first + 1)) {
      first++;
    }
    while (lines.size() - end < fuzz && end - 2 > first && bothContext(lines, end - 1, end - 2)) {
      end--;
    }
    return new Hunk(
        hunk.oldStart() + first,
        hunk.newStart() + first,
        hunk.heading(),
        lines.subList(first, end));
  }

  private static boolean bothContext(List<HunkLine> lines, int outer, int inner) {
    return lines.get(outer).kind() == Kind.CONTEXT && lines.get(inner).kind() == Kind.CONTEXT;
  }

  /** The index of the match nearest to {@code expected} and not before {@code from}, or -1. */
  private int search(List<String> text, List<String> wanted, int from, int expected) {
    int last = text.size() - wanted.size();
    if (last < from) {
      return -1;
    }
    int centre = Math.clamp(expected, from, last);
    for (int step = 0; centre - step >= from || centre + step <= last; step++) {
      if (centre + step <= last && matches(text, wanted, centre + step)) {
        return centre + step;
      }
      if (step > 0 && centre - step >= from && matches(text, wanted, centre - step)) {
        return centre - step;
      }
    }
    return -1;
  }

  private boolean matches(List<String> text, List<String> wanted, int at) {
    for (int i = 0; i < wanted.size(); i++) {
      spend((long) LINE_WORK + text.get(at + i).length() + wanted.get(i).length());
      if (!sameVisibleAscii(text.get(at + i), wanted.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Mailers and editors change blanks and encodings, so neither is compared. */
  private static boolean sameVisibleAscii(String left, String right) {
    int i = skipOthers(left, 0);
    int j = skipOthers(right, 0);
    while (i < left.length() && j < right.length() && left.charAt(i) == right.charAt(j)) {
      i = skipOthers(left, i + 1);
      j = skipOthers(right, j + 1);
    }
    return i == left.length() && j == right.length();
  }

  private static int skipOthers(String text, int from) {
    int at = from;
    while (at < text.length() && (text.charAt(at) <= ' ' || text.charAt(at) > '~')) {
      at++;
    }
    return at;
  }

  private List<String> text(Patch patch, String path) {
    if (texts.containsKey(path)) {
      return Objects.requireNonNull(texts.get(path));
    }
    Path file = tree.resolve(path);
    try {
      if (Files.isSymbolicLink(file) && !Files.isRegularFile(file)) {
        // Git shows a link as a file that holds its target.
        return List.of(Files.readSymbolicLink(file).toString());
      }
      if (!Files.isRegularFile(file)) {
        throw mismatch(patch, "there is no file " + path);
      }
      spend(Files.size(file));
      return Arrays.asList(Files.readString(file, StandardCharsets.ISO_8859_1).split("\n", -1));
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  private void spend(long amount) {
    work += amount;
    if (work > MAX_WORK) {
      throw new UserException(
          ("finding the hunks in %s takes more than the limit of %d GiB of text to compare."
                  + " Make the patches anew against that tree, so that their line numbers fit.")
              .formatted(tree, MAX_WORK >> 30));
    }
  }

  private UserException mismatch(Patch patch, String why) {
    return new UserException(
        ("the patch \"%s\" does not match the patched source in %s: %s. Set kernel_src to the tree"
                + " that the patched kernel was built from, with the whole series applied.")
            .formatted(patch.subject(), tree, why));
  }
}
