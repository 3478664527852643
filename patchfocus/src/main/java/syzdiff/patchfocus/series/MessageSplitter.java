package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts one input into messages: the mails of an mbox, the commits of a git log, or one diff. */
final class MessageSplitter {
  private static final int BY_LINE = Pattern.MULTILINE | Pattern.UNIX_LINES;
  private static final Pattern MBOX_SEPARATOR =
      Pattern.compile("^From \\S{1,200} .{0,80}\\d{4}.{0,10}\n(?=[!-9;-~]{1,80}:)", BY_LINE);
  private static final Pattern COMMIT_SEPARATOR =
      Pattern.compile("From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001");
  private static final Pattern HEADER = Pattern.compile("[A-Za-z][A-Za-z0-9-]{0,80}:[ \t]");
  private static final Pattern MAIL_FIELD =
      Pattern.compile("(?i)^(Subject|Content-Type|Content-Transfer-Encoding):", BY_LINE);
  private static final Pattern BLANK_LINE = Pattern.compile("\n\r?\n");
  private static final Pattern DIFF_START = Pattern.compile("^(--- |diff )", BY_LINE);

  private MessageSplitter() {}

  static List<Message> split(String origin, String name, String raw) {
    String text = RawText.withoutColour(raw.indexOf('\n') < 0 ? raw.replace('\r', '\n') : raw);
    if (GitLog.starts(text) || (head(text).isEmpty() && !MBOX_SEPARATOR.matcher(text).find())) {
      Optional<List<Message>> commits = GitLog.split(origin, text);
      if (commits.isPresent()) {
        return commits.get();
      }
    }
    List<Message> messages = new ArrayList<>();
    int start = 0;
    int line = 1;
    Message.Kind kind = Message.Kind.MAIL;
    Matcher separator = MBOX_SEPARATOR.matcher(text);
    while (start < text.length()) {
      MatchResult found = separator.find() ? separator.toMatchResult() : null;
      String part = text.substring(start, found == null ? text.length() : found.start());
      if (!part.isBlank()) {
        messages.add(message(kind, origin, name, line, part));
        PatchReader.checkCount(origin, messages.size());
      }
      line += RawText.newlines(part) + 1;
      start = found == null ? text.length() : found.end();
      boolean commit = found != null && COMMIT_SEPARATOR.matcher(found.group()).lookingAt();
      kind = commit ? Message.Kind.FORMATTED_COMMIT : Message.Kind.MAIL;
    }
    // git log --format=email writes the newest first.
    boolean log = messages.stream().allMatch(each -> each.kind() == Message.Kind.FORMATTED_COMMIT);
    return log && GitLog.ancestry(messages) < 0 ? messages.reversed() : messages;
  }

  private static Message message(
      Message.Kind kind, String origin, String name, int line, String text) {
    return head(text)
        .map(head ->
            MailDecoder.decode(
                kind, origin, name, line + RawText.newlines(head), text.stripLeading()))
        .orElseGet(() -> Message.plain(origin, line, name, "", text));
  }

  /** The headers, if the text is a mail. */
  private static Optional<String> head(String text) {
    String mail = text.stripLeading();
    Matcher blank = BLANK_LINE.matcher(mail);
    return HEADER.matcher(mail).lookingAt() && blank.find()
        ? Optional.of(mail.substring(0, blank.end()))
            .filter(head -> MAIL_FIELD.matcher(head).find() && !DIFF_START.matcher(head).find())
        : Optional.empty();
  }
}
