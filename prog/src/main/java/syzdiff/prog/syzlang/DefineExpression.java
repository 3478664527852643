package syzdiff.prog.syzlang;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Evaluates the C expression of a {@code define} line, so that the author of a new interface needs
 * no tool to give its constants: integers, known constants, arithmetic and the ioctl macros.
 */
final class DefineExpression {
  private static final Pattern TOKEN = Pattern.compile("\\s*+(#.*|\\w++|'.'|<<|>>|\\S|$)");
  private static final Pattern INTEGER_SUFFIX = Pattern.compile("[uUlL]{1,3}$");

  /** Binary operators, from the weakest to the tightest. */
  private static final List<List<String>> OPERATORS =
      List.of(
          List.of("|"),
          List.of("^"),
          List.of("&"),
          List.of("<<", ">>"),
          List.of("+", "-"),
          List.of("*", "/"));

  /** The direction bits of asm-generic/ioctl.h. */
  private static final Map<String, Long> IOCTL_DIRECTIONS =
      Map.of("_IO", 0L, "_IOW", 1L, "_IOR", 2L, "_IOWR", 3L);

  private final Declaration.Define define;
  private final Map<String, Long> constants;
  private final Matcher tokens;
  private String token = "";

  private DefineExpression(Declaration.Define define, Map<String, Long> constants) {
    this.define = define;
    this.constants = constants;
    tokens = TOKEN.matcher(define.expression());
    take();
  }

  static long evaluate(Declaration.Define define, Map<String, Long> constants) {
    DefineExpression expression = new DefineExpression(define, constants);
    long value = expression.binary(0, 0);
    expression.expect("");
    return value;
  }

  private long binary(int level, int depth) {
    if (level == OPERATORS.size()) {
      return unary(depth);
    }
    long value = binary(level + 1, depth);
    while (OPERATORS.get(level).contains(token)) {
      value = apply(value, take(), binary(level + 1, depth));
    }
    return value;
  }

  private long apply(long left, String operator, long right) {
    return switch (operator) {
      case "|" -> left | right;
      case "^" -> left ^ right;
      case "&" -> left & right;
      case "<<" -> left << right;
      case ">>" -> left >>> right;
      case "+" -> left + right;
      case "-" -> left - right;
      case "*" -> left * right;
      default -> {
        if (right == 0) {
          throw mistake("it divides by zero");
        }
        yield left / right;
      }
    };
  }

  private long unary(int depth) {
    if (depth > TermParser.MAX_NESTING) {
      throw mistake("it nests more than " + TermParser.MAX_NESTING + " levels deep");
    }
    String first = take();
    return switch (first) {
      case "-" -> -unary(depth + 1);
      case "~" -> ~unary(depth + 1);
      case "(" -> before(")", depth);
      case "BIT", "BIT_ULL" -> {
        expect("(");
        yield 1L << before(")", depth);
      }
      default -> {
        Long direction = IOCTL_DIRECTIONS.get(first);
        yield direction == null ? atom(first) : ioctl(direction, depth);
      }
    };
  }

  private long ioctl(long direction, int depth) {
    expect("(");
    long type = before(",", depth);
    long number = before(direction == 0 ? ")" : ",", depth);
    long size = direction == 0 ? 0 : before(")", depth);
    return (direction << 30) | (size << 16) | (type << 8) | number;
  }

  private long before(String closing, int depth) {
    long value = binary(0, depth + 1);
    expect(closing);
    return value;
  }

  private long atom(String word) {
    Long known = constants.get(word);
    if (known != null) {
      return known;
    }
    if (word.length() == 3 && word.charAt(0) == '\'') {
      return word.charAt(1);
    }
    try {
      return Lexer.integer(INTEGER_SUFFIX.matcher(word).replaceFirst(""));
    } catch (NumberFormatException e) {
      throw mistake("'" + word + "' is neither a number nor a known constant");
    }
  }

  private void expect(String wanted) {
    if (!token.equals(wanted)) {
      throw mistake(
          token.isEmpty() ? "'" + wanted + "' is missing" : "'" + token + "' is misplaced");
    }
    take();
  }

  private String take() {
    String taken = token;
    token = tokens.find() && !tokens.group(1).startsWith("#") ? tokens.group(1) : "";
    return taken;
  }

  private Mistake mistake(String problem) {
    return new Mistake(
        define.at(),
        "cannot evaluate %s: %s; write sizes as numbers of bytes, or give the value in a .const file"
            .formatted(define.name(), problem));
  }
}
