package syzdiff.kernel.crash;

import com.google.common.base.CharMatcher;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells titles as syzkaller does, so that they can be looked up among its known bugs. */
final class Titles {
  private Titles() {}

  static final String NO_FUNCTION = "corrupted";
  static final int MAX_LENGTH = 120;

  private static final Pattern ACCESS = Pattern.compile("(Read|Write) (?:of size|at addr) ");
  private static final Pattern OFFSET = Pattern.compile("\\+0x\\p{XDigit}++/0x\\p{XDigit}++");
  private static final Pattern IP = Pattern.compile("\\b\\d{1,3}(?:\\.\\d{1,3}){3}\\b");
  private static final Pattern ADDRESS = Pattern.compile("\\b(?:0x)?[0-9a-f]{6,}+\\b");
  private static final Pattern LINE = Pattern.compile("(?<=\\.[chS])(?::\\d++)++");
  private static final Pattern NUMBER = Pattern.compile("\\b(?:0x\\p{XDigit}++|\\d++)\\b");

  /** The title with {@link Header#FUNCTION} still in it. */
  static String template(Header header, String message, Oops oops) {
    Matcher match = header.pattern().matcher(message);
    String template = header.title();
    if (template.contains(RustPanics.MESSAGE)) {
      return template.replace(
          RustPanics.MESSAGE, RustPanics.shortened(steady(RustPanics.message(oops.body()))));
    }
    for (int group = match.lookingAt() ? match.groupCount() : 0; group > 0; group--) {
      template = template.replace("$" + group, steady(match.group(group)));
    }
    if (header.kind() != CrashKind.KASAN) {
      return template;
    }
    String access =
        oops.body().stream()
            .map(line -> ACCESS.matcher(line.message()))
            .filter(Matcher::lookingAt)
            .map(found -> " " + found.group(1))
            .findFirst()
            .orElse("");
    return template.replace(" in ", access + " in ");
  }

  /** Replaces what differs from one occurrence of a message to the next. */
  private static String steady(String text) {
    String steady = OFFSET.matcher(text.replace('%', '?')).replaceAll("");
    steady = IP.matcher(steady).replaceAll("IP");
    steady = ADDRESS.matcher(steady).replaceAll("ADDR");
    steady = LINE.matcher(steady).replaceAll(":LINE");
    return NUMBER.matcher(steady).replaceAll("NUM");
  }

  /** The title, then its alternatives. */
  static List<String> all(CrashKind kind, String template, Optional<String> guilty) {
    if (guilty.isEmpty() || !template.contains(Header.FUNCTION)) {
      return List.of(clean(template.replace(Header.FUNCTION, NO_FUNCTION)));
    }
    String function = RustSymbol.demangle(guilty.get());
    String usual = Functions.withoutPrefix(function);
    Set<String> titles = new LinkedHashSet<>();
    for (String spelling : List.of(usual, function, Functions.withoutPrefix(usual))) {
      titles.add(clean(template.replace(Header.FUNCTION, spelling)));
      family(kind, template).ifPresent(family -> titles.add(clean(family + " in " + spelling)));
    }
    return List.copyOf(titles);
  }

  private static Optional<String> family(CrashKind kind, String template) {
    boolean badFree = template.contains("invalid-free") || template.contains("invalid free");
    return Optional.ofNullable(
        switch (kind) {
          case KASAN, KFENCE -> badFree ? "invalid-free" : "bad-access";
          case KMSAN, LIST_CORRUPTION -> "bad-access";
          case FAULT -> template.matches(".*(unable to handle|protection).*") ? "bad-access" : null;
          case UBSAN -> template.contains("array-index") ? "bad-access" : null;
          case HUNG_TASK -> "hang";
          case STALL -> "stall";
          default -> null;
        });
  }

  /** One line of printable ASCII, of bounded length. */
  static String clean(String title) {
    String line = CharMatcher.whitespace().trimAndCollapseFrom(title, ' ');
    line = CharMatcher.inRange(' ', '~').negate().replaceFrom(line, '?');
    return line.substring(0, Math.min(line.length(), MAX_LENGTH)).strip();
  }
}
