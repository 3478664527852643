package syzdiff.prog.text;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;

/** A position in one line of a program. Every step also skips the blanks that follow. */
final class Cursor {
  /** What {@link #peek} gives at the end; a line cannot hold it. */
  static final char END = '\n';

  private static final int MAX_PROBLEM = 300;

  private final String line;
  private final int number;
  private final Strictness strictness;
  private int index;

  Cursor(String line, int number, Strictness strictness) {
    this.line = line;
    this.number = number;
    this.strictness = strictness;
    skipBlanks();
  }

  char peek() {
    return index < line.length() ? line.charAt(index) : END;
  }

  boolean accept(char wanted) {
    if (peek() != wanted) {
      return false;
    }
    index++;
    skipBlanks();
    return true;
  }

  boolean accept(String word) {
    int end = index + word.length();
    if (!line.startsWith(word, index) || (end < line.length() && isWordPart(line.charAt(end)))) {
      return false;
    }
    index = end;
    skipBlanks();
    return true;
  }

  void expect(char wanted) {
    if (!accept(wanted)) {
      throw unexpected("'" + wanted + "'");
    }
  }

  String word() {
    int start = index;
    while (isWordPart(peek())) {
      index++;
    }
    if (index == start) {
      throw unexpected("a name or a number");
    }
    String word = line.substring(start, index);
    skipBlanks();
    return word;
  }

  /** An unsigned integer: hexadecimal, decimal, or octal with a leading zero. */
  long integer() {
    int start = index;
    String word = word();
    try {
      return word.startsWith("0x") || word.startsWith("0X")
          ? Long.parseUnsignedLong(word.substring(2), 16)
          : Long.parseUnsignedLong(word, word.startsWith("0") ? 8 : 10);
    } catch (NumberFormatException e) {
      index = start;
      throw error(word + " is not a 64-bit integer");
    }
  }

  /** The text between the quote at the cursor and its partner, with escapes left as they are. */
  String quoted() {
    char quote = peek();
    int end = index + 1;
    while (end < line.length() && line.charAt(end) != quote) {
      end += line.charAt(end) == '\\' ? 2 : 1;
    }
    if (end >= line.length()) {
      throw error("this string has no closing " + quote);
    }
    String body = line.substring(index + 1, end);
    index = end + 1;
    skipBlanks();
    return body;
  }

  /** Skips to the comma or closing bracket that ends the current value. */
  void skipValue() {
    int depth = 0;
    while (depth > 0 || ",)]}".indexOf(peek()) < 0) {
      switch (peek()) {
        case END -> throw unexpected("a closing bracket");
        case '"', '\'' -> quoted();
        default -> {
          depth += "([{".indexOf(peek()) >= 0 ? 1 : ")]}".indexOf(peek()) >= 0 ? -1 : 0;
          index++;
        }
      }
    }
  }

  /** The comment that ends the line, or the empty string. Nothing else may be left. */
  String trailingComment() {
    if (peek() != END && !accept('#')) {
      throw unexpected("the end of the line");
    }
    return line.substring(index).strip();
  }

  /** Notes a disagreement with the descriptions, which only strict parsing refuses. */
  void mismatch(String problem) {
    if (strictness == Strictness.STRICT) {
      throw error(problem);
    }
  }

  ProgramSyntaxException unexpected(String wanted) {
    String found = peek() == END ? "the end of the line" : "'" + peek() + "'";
    return error("expected " + wanted + " but found " + found);
  }

  ProgramSyntaxException error(String problem) {
    // Programs also come out of guests' logs, so nothing of them reaches a terminal unfiltered.
    String shown =
        CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(problem, MAX_PROBLEM, "..."), '?');
    return new ProgramSyntaxException("line " + number + ", column " + (index + 1) + ": " + shown);
  }

  private void skipBlanks() {
    while (peek() == ' ' || peek() == '\t') {
      index++;
    }
  }

  private static boolean isWordPart(char c) {
    return c < 0x80 && (Character.isLetterOrDigit(c) || c == '_' || c == '$');
  }
}
