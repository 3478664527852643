package syzdiff.patchfocus.series;

import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts one input into messages: the mails of an mbox, the commits of a git log, or one diff. */
final class MessageSplitter {
  private static final int BY_LINE = Pattern.MULTILINE | Pattern.UNIX_LINES;
  private static final Pattern MBOX_SEPARATOR =
      Pattern.compile("^From \\S{1,200} .{0,80}\\d{4}.{0,10}\n(?=[!-9;-~]{1,80}:)", BY_LINE);
  private static final Pattern COMMIT = Pattern.compile("^commit [0-9a-f]{7,64}\\b", BY_LINE);
  private static final Pattern HEADER = Pattern.compile("[A-Za-z][A-Za-z0-9-]{0,80}:[ \t]");
  private static final Pattern MAIL_FIELD =
      Pattern.compile("(?i)^(Subject|Content-Type|Content-Transfer-Encoding):", BY_LINE);
  private static final Pattern BLANK_LINE = Pattern.compile("\n\r?\n");
  private static final Pattern DIFF_START = Pattern.compile("^(--- |diff )", BY_LINE);
  private static final Pattern LOG_AUTHOR = Pattern.compile("^Author: +(.*)", BY_LINE);
  private static final Pattern LOG_DATE = Pattern.compile("^(?:Author)?Date: +(.*)", BY_LINE);
  private static final Pattern LOG_SUBJECT = Pattern.compile("^ {4}(\\S.*)", BY_LINE);
  private static final DateTimeFormatter GIT_DATE =
      DateTimeFormatter.ofPattern("EEE MMM d HH:mm:ss yyyy Z", Locale.US);

  private MessageSplitter() {}

  static List<Message> split(String origin, String name, String raw) {
    String text = RawText.withoutColour(raw.indexOf('\n') < 0 ? raw.replace('\r', '\n') : raw);
    boolean log = COMMIT.matcher(text).lookingAt();
    List<Message> messages = new ArrayList<>();
    int start = 0;
    int line = 1;
    Matcher separator = (log ? COMMIT : MBOX_SEPARATOR).matcher(text);
    while (start < text.length()) {
      MatchResult found = separator.find() ? separator.toMatchResult() : null;
      String part = text.substring(start, found == null ? text.length() : found.start());
      if (!part.isBlank()) {
        messages.add(log ? commit(origin, line, part) : message(origin, name, line, part));
        PatchReader.checkCount(origin, messages.size());
      }
      line += RawText.newlines(part) + (log ? 0 : 1);
      start = found == null ? text.length() : found.end();
    }
    return log && !oldestFirst(messages) ? messages.reversed() : messages;
  }

  private static Message message(String origin, String name, int line, String text) {
    String mail = text.stripLeading();
    Matcher blank = BLANK_LINE.matcher(mail);
    if (HEADER.matcher(mail).lookingAt() && blank.find()) {
      String head = mail.substring(0, blank.end());
      if (MAIL_FIELD.matcher(head).find() && !DIFF_START.matcher(head).find()) {
        return MailDecoder.decode(origin, name, line + RawText.newlines(head), mail);
      }
    }
    return new Message(origin, line, name, "", "", text);
  }

  private static Message commit(String origin, int line, String text) {
    return new Message(origin, line, field(LOG_SUBJECT, text), field(LOG_AUTHOR, text), "", text);
  }

  /** Git lists the newest commit first, unless it was asked to reverse them. */
  private static boolean oldestFirst(List<Message> commits) {
    try {
      return OffsetDateTime.parse(field(LOG_DATE, commits.getFirst().body()), GIT_DATE)
          .isBefore(OffsetDateTime.parse(field(LOG_DATE, commits.getLast().body()), GIT_DATE));
    } catch (DateTimeParseException otherDateStyle) {
      return false;
    }
  }

  private static String field(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? RawText.decode(matcher.group(1)).strip() : "";
  }
}
