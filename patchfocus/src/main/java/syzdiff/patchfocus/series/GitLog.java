package syzdiff.patchfocus.series;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts the output of {@code git log -p} or {@code git show} into commits, the oldest first. */
final class GitLog {
  private static final int BY_LINE = Pattern.MULTILINE | Pattern.UNIX_LINES;
  private static final Pattern COMMIT = Pattern.compile("^commit [0-9a-f]{7,64}\\b", BY_LINE);
  private static final Pattern COMMIT_HEADER =
      Pattern.compile(COMMIT.pattern() + ".*\n(Author|Merge): ", BY_LINE);
  private static final Pattern ONE_LINE = Pattern.compile("^[0-9a-f]{7,64} (\\S.*)", BY_LINE);
  private static final Pattern AUTHOR = Pattern.compile("^Author: +(.*)", BY_LINE);
  private static final Pattern DATE = Pattern.compile("^(?:Commit)?Date: +(.*)", BY_LINE);
  private static final Pattern SUBJECT = Pattern.compile("^ {4}(\\S.*)", BY_LINE);
  private static final Pattern BLOBS =
      Pattern.compile("^index (?<old>[0-9a-f]{7})[0-9a-f]*\\.\\.(?<new>[0-9a-f]{7})", BY_LINE);
  private static final String NO_BLOB = "0000000";

  /** The default, and {@code --date=iso}, {@code iso-strict} and {@code rfc}. */
  private static final DateTimeFormatter DATE_STYLES =
      DateTimeFormatter.ofPattern(
          "[EEE MMM d HH:mm:ss yyyy Z][yyyy-MM-dd HH:mm:ss Z][yyyy-MM-dd'T'HH:mm:ssXXX]"
              + "[EEE, d MMM yyyy HH:mm:ss Z]",
          Locale.US);

  private GitLog() {}

  static boolean starts(String text) {
    return COMMIT.matcher(text).lookingAt() || ONE_LINE.matcher(text).lookingAt();
  }

  /** Empty if the text is no log. A prompt or a tag may stand before the first commit. */
  static Optional<List<Message>> split(String origin, String text) {
    if (!starts(text) && !COMMIT_HEADER.matcher(text).find()) {
      return Optional.empty();
    }
    boolean oneLine = ONE_LINE.matcher(text).lookingAt();
    List<Message> commits = new ArrayList<>();
    Matcher separator = (oneLine ? ONE_LINE : COMMIT).matcher(text);
    int start = 0;
    int line = 1;
    for (boolean more = separator.find(); more; ) {
      more = separator.find();
      String part = text.substring(start, more ? separator.start() : text.length());
      String subject = field(oneLine ? ONE_LINE : SUBJECT, part);
      commits.add(Message.plain(origin, line, subject, field(AUTHOR, part), part));
      PatchReader.checkCount(origin, commits.size());
      start += part.length();
      line += RawText.newlines(part);
    }
    return Optional.of(oldestFirst(commits) ? commits : commits.reversed());
  }

  /**
   * Above 0 if commits change the files that earlier ones in the list made, below 0 if it is the
   * other way round, and 0 if their {@code index} lines do not tell.
   */
  static int ancestry(List<Message> commits) {
    return commits.size() < 2 ? 0 : links(commits) - links(commits.reversed());
  }

  private static int links(List<Message> commits) {
    Set<String> made = new HashSet<>();
    int links = 0;
    for (Message commit : commits) {
      List<MatchResult> files = BLOBS.matcher(commit.body()).results().toList();
      links += (int) files.stream().filter(file -> made.contains(file.group("old"))).count();
      files.forEach(file -> made.add(file.group("new")));
      made.remove(NO_BLOB);
    }
    return links;
  }

  /** Git lists the newest first unless asked not to. Dates come second, as a rebase mixes them. */
  private static boolean oldestFirst(List<Message> commits) {
    int ancestry = ancestry(commits);
    if (ancestry != 0) {
      return ancestry > 0;
    }
    try {
      return date(commits.getFirst()).isBefore(date(commits.getLast()));
    } catch (DateTimeParseException otherDateStyle) {
      return false;
    }
  }

  private static Instant date(Message commit) {
    return OffsetDateTime.parse(field(DATE, commit.body()), DATE_STYLES).toInstant();
  }

  private static String field(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? RawText.decode(matcher.group(1)).strip() : "";
  }
}
