package syzdiff.describe.c;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import syzdiff.patchfocus.source.Kconfig;

/** The tokens of C text, each with its line. Directives and the branches they turn off are gone. */
record CTokens(List<String> texts, List<Integer> lines) {
  private static final Set<String> OPERATORS =
      Set.of("-> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= <<= >>= ...".split(" "));

  static CTokens of(String text, Conditionals conditionals) {
    CTokens tokens = new CTokens(new ArrayList<>(), new ArrayList<>());
    int line = 1;
    for (int at = 0, end; at < text.length(); at = end) {
      char first = text.charAt(at);
      if (first <= ' ' || first == '\\') {
        end = at + 1;
      } else if (text.startsWith("/*", at)) {
        end = endOfComment(text, at);
      } else if (text.startsWith("//", at)) {
        end = endOfLine(text, at);
      } else if (first == '#' && (at == 0 || text.charAt(at - 1) == '\n')) {
        end = endOfDirective(text, at);
        conditionals.follow(text.substring(at + 1, end));
      } else {
        end = endOfToken(text, at);
        if (conditionals.isOn()) {
          tokens.texts.add(text.substring(at, end));
          tokens.lines.add(line);
        }
      }
      for (int i = at; i < end; i++) {
        line += text.charAt(i) == '\n' ? 1 : 0;
      }
    }
    return tokens;
  }

  /** For a part of a directive. */
  static CTokens of(String text) {
    return of(" " + text, new Conditionals(Kconfig.EMPTY));
  }

  /** Where a directive ends. A comment in it may go on over more lines. */
  static int endOfDirective(String text, int from) {
    int end = endOfLine(text, from);
    for (int at = from; at < end; ) {
      char first = text.charAt(at);
      if (first == '/' && text.startsWith("/*", at)) {
        at = endOfComment(text, at);
        end = at > end ? endOfLine(text, at) : end;
      } else if (first == '/' && text.startsWith("//", at)) {
        return end;
      } else {
        at = first == '"' || first == '\'' ? endOfToken(text, at) : at + 1;
      }
    }
    return end;
  }

  private static int endOfComment(String text, int start) {
    int close = text.indexOf("*/", start + 2);
    return close < 0 ? text.length() : close + 2;
  }

  /** Where a line ends, with its continuations. */
  private static int endOfLine(String text, int from) {
    int end = text.indexOf('\n', from);
    while (end > 0 && text.charAt(end - 1) == '\\') {
      end = text.indexOf('\n', end + 1);
    }
    return end < 0 ? text.length() : end;
  }

  static boolean isName(String token) {
    return !token.isEmpty() && (Character.isLetter(token.charAt(0)) || token.charAt(0) == '_');
  }

  /** Empty outside the text. */
  String at(int index) {
    return index >= 0 && index < texts.size() ? texts.get(index) : "";
  }

  int lineAt(int index) {
    return lines.isEmpty() ? 0 : lines.get(Math.clamp(index, 0, lines.size() - 1));
  }

  int size() {
    return texts.size();
  }

  /**
   * The index of the bracket that closes the one at {@code open}, or the end of the text. Any other
   * token closes itself.
   */
  int closing(int open) {
    int depth = 0;
    for (int i = open; i < size(); i++) {
      switch (at(i)) {
        case "(", "[", "{" -> depth++;
        case ")", "]", "}" -> depth--;
        default -> {}
      }
      if (depth <= 0) {
        return i;
      }
    }
    return size();
  }

  private static int endOfToken(String text, int start) {
    char first = text.charAt(start);
    int end = start + 1;
    if (first == '"' || first == '\'') {
      while (end < text.length() && text.charAt(end) != first && text.charAt(end) != '\n') {
        end += text.charAt(end) == '\\' ? 2 : 1;
      }
      return Math.min(end + 1, text.length());
    }
    if (isWordPart(first)) {
      while (end < text.length() && isWordPart(text.charAt(end))) {
        end++;
      }
      return end;
    }
    for (int length = 3; length > 1 && "(),;[]{}".indexOf(first) < 0; length--) {
      if (start + length <= text.length()
          && OPERATORS.contains(text.substring(start, start + length))) {
        return start + length;
      }
    }
    return end;
  }

  private static boolean isWordPart(char c) {
    return c == '_' || Character.isLetterOrDigit(c);
  }
}
