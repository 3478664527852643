package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells a message's patch from the diffs that it only shows: those above a scissors line, those in
 * the commit message, and an interdiff. It refuses nothing, as a reply's diff may well be damaged.
 */
final class MessageBody {
  private static final Pattern SCISSORS =
      Pattern.compile("(?i)(?=.*--)[- ]*(>8|8<|>%|%<)([- <>8%]|cut here|snip){0,100}");
  private static final int MAX_SCISSORS_LENGTH = 100;
  private static final Pattern INTERDIFF = Pattern.compile("(?i)inter-?diff\\b.{0,80}:");
  private static final Pattern DIFFSTAT = Pattern.compile(" \\S{1,200} {1,200}\\| ");
  private static final Pattern ONLY_IN = Pattern.compile("Only in (.{1,500}?): (.{1,255})");
  private static final Pattern BINARY =
      Pattern.compile("Binary files .{1,500} and (.{1,500}) differ");

  /** How far below the scissors the patch's own headers may reach. */
  private static final int MAX_HEADER_LINES = 10;

  private final String[] lines;
  private final boolean mail;
  private final Set<String> files = new HashSet<>();
  private final List<String> unshownFiles = new ArrayList<>();
  private final List<Integer> diffStarts = new ArrayList<>();
  private final List<Integer> hunkStarts = new ArrayList<>();
  private int scissors = -1;
  private boolean showsOtherDiff;
  private boolean hasDiff;
  private boolean changed;

  MessageBody(Message message) {
    lines = message.body().split("\n");
    mail = message.kind() != Message.Kind.PLAIN;
    int start = scan();
    for (int diff : diffStarts) {
      if (diff < start) {
        showsOtherDiff = true;
      } else {
        hasDiff = true;
        files.add(fileName(diff));
      }
    }
    if (hasDiff && (showsOtherDiff || hunkStarts.stream().anyMatch(hunk -> hunk < start))) {
      blank(0, start);
    }
  }

  /** The body with the other diffs blanked, so that each line keeps its number. */
  Optional<String> changedText() {
    return changed ? Optional.of(String.join("\n", lines) + "\n") : Optional.empty();
  }

  boolean hasDiff() {
    return hasDiff;
  }

  boolean showsOtherDiff() {
    return showsOtherDiff;
  }

  /** The files of the patch, roughly: enough to tell whether two patches have one in common. */
  Set<String> files() {
    return files;
  }

  /** The files that {@code diff -r} names as different without showing how. */
  List<String> unshownFiles() {
    return unshownFiles;
  }

  /** The subject that the patch has below its scissors line. */
  Optional<String> ownSubject() {
    int end = scissors < 0 ? 0 : Math.min(lines.length, scissors + MAX_HEADER_LINES);
    for (int at = scissors + 1; at < end; at++) {
      if (has(at, "Subject: ")) {
        boolean folded = has(at + 1, " ") || has(at + 1, "\t");
        return Optional.of(MailDecoder.headerValue(lines[at] + (folded ? lines[at + 1] : "")));
      }
    }
    return Optional.empty();
  }

  /** Returns the line from which diffs belong to the patch. */
  private int scan() {
    int start = 0;
    int pendingStart = 0;
    int pendingScissors = -1;
    boolean signed = false;
    boolean settled = !mail;
    for (int at = 0; at < lines.length; at++) {
      String line = lines[at].stripTrailing();
      if (startsDiff(at)) {
        diffStarts.add(at);
        start = pendingStart;
        scissors = pendingScissors;
        // What follows a signed patch is another patch, not a better one.
        settled |= signed;
      } else if (line.startsWith("@@ ")) {
        hunkStarts.add(at);
        at = hunkEnd(at) - 1;
      } else if (line.startsWith("Signed-off-by:")) {
        signed = true;
      } else if (mail && INTERDIFF.matcher(line).matches()) {
        at = skipInterdiff(at) - 1;
      } else if (!settled && isScissors(line)) {
        pendingStart = at;
        pendingScissors = at;
      } else if (!settled && signed && line.equals("---") && pendingScissors < 0) {
        pendingStart = at;
      } else if (line.startsWith("Only in ") || line.startsWith("Binary files ")) {
        noteUnshown(at, line);
      }
    }
    return start;
  }

  private static boolean isScissors(String line) {
    return line.length() <= MAX_SCISSORS_LENGTH && SCISSORS.matcher(line).matches();
  }

  private void noteUnshown(int at, String line) {
    Matcher only = ONLY_IN.matcher(line);
    Matcher binary = BINARY.matcher(line);
    // In a mail, such words are prose unless they stand among diffs.
    if (mail && diffStarts.isEmpty() && !has(at + 1, "diff ") && !has(at + 1, "Only in ")) {
      return;
    }
    if (only.matches()) {
      unshownFiles.add(RawText.decode(only.group(1) + "/" + only.group(2)).replace("//", "/"));
    } else if (binary.matches() && !has(at - 1, "index ")) {
      unshownFiles.add(RawText.decode(binary.group(1)));
    }
  }

  /** Git indents an interdiff, except in a cover letter. Returns the line to go on at. */
  private int skipInterdiff(int heading) {
    int at = heading + 1;
    while (at < lines.length && lines[at].isBlank()) {
      at++;
    }
    if (!has(at, "diff ") && !startsDiff(at)) {
      return at;
    }
    while (at < lines.length && !endsInterdiff(lines[at].stripTrailing())) {
      at = has(at, "@@ ") ? hunkEnd(at) : at + 1;
    }
    showsOtherDiff = true;
    blank(heading, at);
    return at;
  }

  private static boolean endsInterdiff(String line) {
    return line.equals("---")
        || line.equals("--")
        || line.startsWith("base-commit: ")
        || DIFFSTAT.matcher(line).lookingAt();
  }

  private int hunkEnd(int header) {
    Matcher counts = DiffNormaliser.HUNK.matcher(lines[header]);
    int at = header + 1;
    if (counts.matches()) {
      int oldLeft = counts.group(2) == null ? 1 : Integer.parseInt(counts.group(2));
      int newLeft = counts.group(4) == null ? 1 : Integer.parseInt(counts.group(4));
      for (; at < lines.length && (oldLeft > 0 || newLeft > 0); at++) {
        char sign = lines[at].isEmpty() ? ' ' : lines[at].charAt(0);
        if (" \t\r+-\\".indexOf(sign) < 0) {
          break;
        }
        oldLeft -= sign == '+' || sign == '\\' ? 0 : 1;
        newLeft -= sign == '-' || sign == '\\' ? 0 : 1;
      }
    }
    return at;
  }

  /** The forms that {@link DiffNormaliser} reads, or refuses by name. */
  private boolean startsDiff(int at) {
    return has(at, "diff --git ")
        || has(at, "diff --cc ")
        || (has(at, "--- ") && has(at + 1, "+++ ") && has(at + 2, "@@ "))
        || (has(at, "*** ") && has(at + 2, "***************"));
  }

  private String fileName(int diffStart) {
    String name =
        has(diffStart, "--- ")
            ? lines[diffStart + (has(diffStart + 1, "+++ /dev/null") ? 0 : 1)].split("\t")[0]
            : lines[diffStart];
    name = name.strip();
    name = name.substring(name.lastIndexOf(' ') + 1);
    return name.substring(name.indexOf('/') + 1);
  }

  private void blank(int from, int to) {
    Arrays.fill(lines, from, to, "");
    changed = true;
  }

  private boolean has(int at, String prefix) {
    return at >= 0 && at < lines.length && lines[at].startsWith(prefix);
  }
}
