package syzdiff.prog.syzlang;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** A cursor over the tokens of one file. It never fails by moving: literals are checked on use. */
final class Lexer {
  private final String file;
  private final String text;
  private Token token = Token.STRAY;
  private int start;
  private int end;
  private int line = 1;
  private int lineStart;

  Lexer(SourceFile source) {
    file = source.name();
    text = source.text();
    advance();
  }

  Token token() {
    return token;
  }

  Position position() {
    return new Position(file, line, start - lineStart + 1);
  }

  boolean atEndOfLine() {
    return token == Token.END_OF_LINE || token == Token.END_OF_FILE;
  }

  boolean atNegativeNumber() {
    return token == Token.NUMBER && peek(start) == '-';
  }

  boolean accept(Token wanted) {
    if (token != wanted) {
      return false;
    }
    advance();
    return true;
  }

  void expect(Token wanted) {
    if (!accept(wanted)) {
      throw unexpected(wanted.toString());
    }
  }

  Mistake unexpected(String wanted) {
    return new Mistake(position(), "expected " + wanted + " but found " + token);
  }

  String name() {
    String name = text.substring(start, end);
    expect(Token.NAME);
    return name;
  }

  long number() {
    String literal = text.substring(start, end);
    long value;
    try {
      value = literal.charAt(0) == '\'' ? literal.charAt(1) : integer(literal);
    } catch (NumberFormatException e) {
      throw new Mistake(position(), literal + " is not a 64-bit integer");
    }
    advance();
    return value;
  }

  /** Reads a decimal, hexadecimal or leading-zero octal integer, with an optional minus sign. */
  static long integer(String literal) {
    boolean negative = literal.startsWith("-");
    int from = negative ? 1 : 0;
    int radix = literal.startsWith("0", from) ? 8 : 10;
    if (literal.startsWith("0x", from) || literal.startsWith("0X", from)) {
      radix = 16;
      from += 2;
    }
    long magnitude = Long.parseUnsignedLong(literal.substring(from), radix);
    return negative ? -magnitude : magnitude;
  }

  String string() {
    char quote = peek(start);
    if (end - start < 2 || peek(end - 1) != quote) {
      throw new Mistake(position(), "this string has no closing " + quote);
    }
    String body = text.substring(start + 1, end - 1);
    if (quote == '`') {
      try {
        body = new String(HexFormat.of().parseHex(body), ISO_8859_1);
      } catch (IllegalArgumentException e) {
        throw new Mistake(position(), "a string in backquotes must hold pairs of hex digits");
      }
    }
    advance();
    return body;
  }

  /** Takes everything from the current token to the end of its line, unread. */
  String restOfLine() {
    if (atEndOfLine()) {
      return "";
    }
    end = lineEnd(start);
    String rest = text.substring(start, end);
    advance();
    return rest;
  }

  private void advance() {
    if (token == Token.END_OF_LINE) {
      line++;
      lineStart = end;
    }
    start = end;
    while (peek(start) == ' ' || peek(start) == '\t' || peek(start) == '\r') {
      start++;
    }
    if (peek(start) == '#') {
      start = lineEnd(start);
    }
    end = Math.min(start + 1, text.length());
    token = start == text.length() ? Token.END_OF_FILE : scan(peek(start));
  }

  private Token scan(char first) {
    return switch (first) {
      case '\n' -> Token.END_OF_LINE;
      case '(' -> Token.OPEN_PAREN;
      case ')' -> Token.CLOSE_PAREN;
      case '[' -> Token.OPEN_BRACKET;
      case ']' -> Token.CLOSE_BRACKET;
      case '{' -> Token.OPEN_BRACE;
      case '}' -> Token.CLOSE_BRACE;
      case ',' -> Token.COMMA;
      case ':' -> Token.COLON;
      case '&' -> Token.AND;
      case '=' -> take('=') ? Token.EQUAL : Token.ASSIGN;
      case '!' -> take('=') ? Token.NOT_EQUAL : Token.STRAY;
      case '|' -> take('|') ? Token.OR : Token.STRAY;
      case '"', '`' -> {
        while (end < text.length() && peek(end) != '\n' && !take(first)) {
          end++;
        }
        yield Token.STRING;
      }
      case '\'' -> peek(end) != '\n' && take(peek(end)) && take('\'') ? Token.NUMBER : Token.STRAY;
      default -> word(first);
    };
  }

  private Token word(char first) {
    if (first != '-' && !isWordCharacter(first)) {
      return Token.STRAY;
    }
    while (isWordCharacter(peek(end))) {
      end++;
    }
    return first == '-' || (first >= '0' && first <= '9') ? Token.NUMBER : Token.NAME;
  }

  private static boolean isWordCharacter(char c) {
    return (c >= 'a' && c <= 'z')
        || (c >= 'A' && c <= 'Z')
        || (c >= '0' && c <= '9')
        || c == '_'
        || c == '$';
  }

  private boolean take(char wanted) {
    boolean found = end < text.length() && text.charAt(end) == wanted;
    end += found ? 1 : 0;
    return found;
  }

  private char peek(int index) {
    return index < text.length() ? text.charAt(index) : 0;
  }

  private int lineEnd(int from) {
    int newline = text.indexOf('\n', from);
    return newline < 0 ? text.length() : newline;
  }
}
