package syzdiff.describe.c;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.source.Kconfig;

/** Follows the #if lines of one file. It knows the kernel's options and a few facts of x86-64. */
final class Conditionals {
  private static final Pattern DIRECTIVE = Pattern.compile("\\s*+(\\w*+)(.*)", Pattern.DOTALL);
  private static final Pattern TERM =
      Pattern.compile(
          "(?:defined|IS_[A-Z]+)\\s*+(?:\\(\\s*+(\\w++)\\s*+\\)|(\\w++))|\\b([A-Za-z_]\\w*+)");
  private static final Map<String, String> FACTS =
      Map.of(
          "__KERNEL__", "1",
          "__x86_64__", "1",
          "__LITTLE_ENDIAN", "1234",
          "__LITTLE_ENDIAN_BITFIELD", "1",
          "BITS_PER_LONG", "64",
          "__BITS_PER_LONG", "64");

  private enum Branch {
    ON,
    /** No branch has been taken yet. */
    WAITING,
    DONE
  }

  private final Kconfig config;
  private final Deque<Branch> open = new ArrayDeque<>();

  Conditionals(Kconfig config) {
    this.config = config;
  }

  boolean isOn() {
    return open.isEmpty() || open.peek() == Branch.ON;
  }

  /** Takes a directive without its #. */
  void follow(String directive) {
    Matcher parts = DIRECTIVE.matcher(directive);
    String keyword = parts.matches() ? parts.group(1) : "";
    switch (keyword) {
      case "if" -> enter(parts.group(2));
      case "ifdef" -> enter("defined" + parts.group(2));
      case "ifndef" -> enter("!defined" + parts.group(2));
      case "elif", "else" -> {
        if (open.poll() != Branch.WAITING) {
          open.push(Branch.DONE);
        } else {
          enter(keyword.equals("else") ? "1" : parts.group(2));
        }
      }
      case "endif" -> open.poll();
      default -> {}
    }
  }

  private void enter(String condition) {
    open.push(!isOn() ? Branch.DONE : holds(condition) ? Branch.ON : Branch.WAITING);
  }

  private boolean holds(String condition) {
    String numbers = TERM.matcher(condition).replaceAll(this::valueOf);
    return CParser.expression(CTokens.of(numbers), Map.of())
            .map(test -> Arithmetic.fold(test, other -> OptionalLong.empty()).orElse(0))
            .orElse(0L)
        != 0;
  }

  private String valueOf(MatchResult term) {
    if (term.group(3) != null) {
      return FACTS.getOrDefault(term.group(3), "0");
    }
    String name = term.group(1) != null ? term.group(1) : term.group(2);
    return config.isOn(name) || FACTS.containsKey(name) ? "1" : "0";
  }
}
