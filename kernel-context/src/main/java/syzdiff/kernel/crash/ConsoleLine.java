package syzdiff.kernel.crash;

import com.google.common.base.CharMatcher;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A console line, split into printk's prefix and the message.
 *
 * @param seconds the timestamp, or NaN
 * @param caller the task ({@code T37}) or CPU ({@code C0}) that printed it, or empty
 */
record ConsoleLine(Origin origin, double seconds, String caller, String text) {
  /** printk's own limit for a record; the rest of a longer line is dropped. */
  static final int MAX_LENGTH = 1024;

  enum Origin {
    /** It has printk's prefix. */
    PRINTK,
    /** Its syslog facility shows that a program wrote it to /dev/kmsg. */
    USER,
    /** No prefix: a program wrote it to the terminal, or this kernel prints no prefixes. */
    BARE
  }

  /** Not anchored: printk starts where a program's unfinished line stopped. */
  private static final Pattern PREFIX =
      Pattern.compile(
          "(?:<(\\d{1,4})>)?(?=\\[)(?:\\[ {0,5}(\\d{1,9}\\.\\d{6})\\](?:\\[ {0,6}([TC]\\d{1,9})\\])?"
              + "|(?<!\\S[^>\\n])\\[ {0,6}([TC]\\d{1,9})\\]) ?|^<(\\d{1,4})>");

  /** Priorities from 8 up have a facility, which the kernel forces on user space and never uses. */
  private static final int FIRST_USER_PRIORITY = 8;

  private static final CharMatcher UNPRINTABLE =
      CharMatcher.inRange(' ', '~').or(CharMatcher.is('\t')).negate().precomputed();

  static ConsoleLine of(String raw) {
    String line = CharMatcher.anyOf("\r\n").trimFrom(raw);
    line = UNPRINTABLE.replaceFrom(line.substring(0, Math.min(line.length(), MAX_LENGTH)), '?');
    Matcher prefix = PREFIX.matcher(line);
    if (!prefix.find()) {
      return new ConsoleLine(Origin.BARE, Double.NaN, "", line);
    }
    String priority = either(prefix, 1, 5);
    boolean user = !priority.isEmpty() && Integer.parseInt(priority) >= FIRST_USER_PRIORITY;
    return new ConsoleLine(
        user ? Origin.USER : Origin.PRINTK,
        prefix.group(2) == null ? Double.NaN : Double.parseDouble(prefix.group(2)),
        either(prefix, 3, 4),
        line.substring(prefix.end()));
  }

  private static String either(Matcher match, int first, int second) {
    String group = match.group(first) != null ? match.group(first) : match.group(second);
    return group == null ? "" : group;
  }

  /** The message without indentation, nor the tag that RCU puts before its reports. */
  String message() {
    String message = text.strip();
    return message.startsWith("rcu: ") ? message.substring("rcu: ".length()).strip() : message;
  }
}
