package syzdiff.describe.netlink.code;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Splits C text into tokens. Of an #if, it keeps the first branch. */
final class BodyTokens {
  private static final Set<String> OPERATORS =
      Set.of("<<= >>= ... -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^=".split(" "));

  private BodyTokens() {}

  static List<String> of(String text) {
    List<String> tokens = new ArrayList<>();
    int skippedLevels = 0;
    for (int at = 0, end; at < text.length(); at = end) {
      char first = text.charAt(at);
      end = at + 1;
      if (first <= ' ' || first == '\\') {
        continue;
      }
      if (first == '/' && text.startsWith("/*", at)) {
        end = after(text, "*/", at + 2);
      } else if (first == '/' && text.startsWith("//", at)) {
        end = after(text, "\n", at);
      } else if (first == '#' && (at == 0 || text.charAt(at - 1) == '\n')) {
        end = endOfDirective(text, at);
        String directive = text.substring(at + 1, end).strip();
        if (skippedLevels == 0) {
          skippedLevels = directive.startsWith("el") ? 1 : 0;
        } else {
          skippedLevels += directive.startsWith("if") ? 1 : directive.startsWith("endif") ? -1 : 0;
        }
      } else {
        end = endOfToken(text, at);
        if (skippedLevels == 0) {
          tokens.add(text.substring(at, end));
        }
      }
    }
    return tokens;
  }

  /** The position after the line at {@code at} and those that continue it. */
  static int endOfDirective(String text, int at) {
    int end = after(text, "\n", at);
    while (end < text.length() && text.startsWith("\\\n", end - 2)) {
      end = after(text, "\n", end);
    }
    return end;
  }

  static boolean isWordCharacter(char c) {
    return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
  }

  private static int endOfToken(String text, int at) {
    char first = text.charAt(at);
    int end = at + 1;
    if (isWordCharacter(first)) {
      while (end < text.length() && isWordCharacter(text.charAt(end))) {
        end++;
      }
    } else if (first == '"' || first == '\'') {
      while (end < text.length() && text.charAt(end) != first && text.charAt(end) != '\n') {
        end += text.charAt(end) == '\\' ? 2 : 1;
      }
      end = Math.min(end + 1, text.length());
    } else if ("(),;[]{}".indexOf(first) < 0) {
      for (int longer = at + 2; longer <= Math.min(at + 3, text.length()); longer++) {
        end = OPERATORS.contains(text.substring(at, longer)) ? longer : end;
      }
    }
    return end;
  }

  private static int after(String text, String mark, int from) {
    int found = text.indexOf(mark, from);
    return found < 0 ? text.length() : found + mark.length();
  }
}
