package syzdiff.describe.c;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.source.Kconfig;

/**
 * Follows the #if lines of one file. It knows the kernel's options, which macros the file itself
 * defines, and a few facts of x86-64.
 */
final class Conditionals {
  private static final Pattern FIRST_WORD = Pattern.compile("\\s*+(\\w*+)");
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

  /** These make way for a C library's definitions. In the kernel, all are 1. */
  private static final String KERNEL_DEFINES_IT = "__UAPI_DEF_";

  private enum Branch {
    ON,
    /** No branch has been taken yet. */
    WAITING,
    DONE
  }

  private final Kconfig config;
  private final Deque<Branch> open = new ArrayDeque<>();
  private final Set<String> defined = new HashSet<>();

  Conditionals(Kconfig config) {
    this.config = config;
  }

  boolean isOn() {
    return open.isEmpty() || open.peek() == Branch.ON;
  }

  /** Takes a directive without its #. */
  void follow(String directive) {
    String keyword = firstWord(directive);
    String rest = directive.substring(directive.indexOf(keyword) + keyword.length());
    switch (keyword) {
      case "if" -> enter(rest);
      case "ifdef" -> enter("defined" + rest);
      case "ifndef" -> enter("!defined" + rest);
      case "elif", "else" -> {
        if (open.poll() != Branch.WAITING) {
          open.push(Branch.DONE);
        } else {
          enter(keyword.equals("else") ? "1" : rest);
        }
      }
      case "endif" -> open.poll();
      case "define" -> {
        if (isOn()) {
          defined.add(firstWord(rest));
        }
      }
      case "undef" -> {
        if (isOn()) {
          defined.remove(firstWord(rest));
        }
      }
      default -> {}
    }
  }

  private static String firstWord(String text) {
    Matcher word = FIRST_WORD.matcher(text);
    return word.lookingAt() ? word.group(1) : "";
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
      String name = term.group(3);
      return FACTS.getOrDefault(name, name.startsWith(KERNEL_DEFINES_IT) ? "1" : "0");
    }
    String name = term.group(1) != null ? term.group(1) : term.group(2);
    return isEnabled(name) || FACTS.containsKey(name) || defined.contains(name) ? "1" : "0";
  }

  /** Without a .config, to read too much code is the lesser harm. */
  private boolean isEnabled(String option) {
    return config.values().isEmpty() ? option.startsWith("CONFIG_") : config.isOn(option);
  }
}
