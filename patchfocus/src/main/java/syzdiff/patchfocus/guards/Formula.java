package syzdiff.patchfocus.guards;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A C condition as the tests that short-circuit evaluation makes, in source order. Evaluation
 * starts at the first.
 */
record Formula(List<Operand> operands) {
  static final int HOLDS = -1;
  static final int FAILS = -2;

  private static final Pattern HINT = Pattern.compile("(?:un)?likely\\s*+(?=\\()");
  private static final Set<String> ZEROS = Set.of("0", "NULL", "false");

  /**
   * One operand of {@code &&} or {@code ||}.
   *
   * @param text as it is written, without the negations in front
   * @param atom the same for every way to write one comparison or its opposite
   * @param inverted whether the text holds when the atom does not
   * @param ifTrue what follows if the atom holds: an operand's index, {@link #HOLDS} or {@link
   *     #FAILS}
   */
  record Operand(String text, String atom, boolean inverted, int ifTrue, int ifFalse) {
    int next(boolean atomHolds) {
      return atomHolds ? ifTrue : ifFalse;
    }
  }

  /** The operand that ends an evaluation, and the value of the whole condition. */
  record Decision(int operand, boolean holds) {}

  static Formula parse(String expression) {
    List<Operand> lastFirst = new ArrayList<>();
    add(expression, HOLDS, FAILS, lastFirst);
    int last = lastFirst.size() - 1;
    return new Formula(
        lastFirst.reversed().stream()
            .map(o ->
                new Operand(
                    o.text(),
                    o.atom(),
                    o.inverted(),
                    o.ifTrue() < 0 ? o.ifTrue() : last - o.ifTrue(),
                    o.ifFalse() < 0 ? o.ifFalse() : last - o.ifFalse()))
            .toList());
  }

  /** {@code atomHolds} is asked by the index of the operand. */
  Decision evaluate(IntPredicate atomHolds) {
    for (int at = 0; ; ) {
      int next = operands.get(at).next(atomHolds.test(at));
      if (next < 0) {
        return new Decision(at, next == HOLDS);
      }
      at = next;
    }
  }

  /** The operands that can give the condition this value, in source order. */
  List<Decision> decisions(boolean holds) {
    int end = holds ? HOLDS : FAILS;
    return IntStream.range(0, operands.size())
        .filter(at -> operands.get(at).ifTrue() == end || operands.get(at).ifFalse() == end)
        .mapToObj(at -> new Decision(at, holds))
        .toList();
  }

  /** What the deciding operand is, as it is written. */
  boolean valueOf(Decision decision) {
    Operand operand = operands.get(decision.operand());
    boolean atomHolds = operand.ifTrue() == (decision.holds() ? HOLDS : FAILS);
    return atomHolds != operand.inverted();
  }

  /** The index of the parenthesis that closes the one at {@code open}, or -1. */
  static int closing(String text, int open) {
    int depth = 0;
    for (int at = open; at < text.length(); at++) {
      depth += text.charAt(at) == '(' ? 1 : text.charAt(at) == ')' ? -1 : 0;
      if (depth == 0) {
        return at;
      }
    }
    return -1;
  }

  /** Adds the operands, last first, and returns the index of the one that is evaluated first. */
  private static int add(String expression, int ifTrue, int ifFalse, List<Operand> operands) {
    String text = unwrap(expression);
    if (find(text, "?") < 0) {
      int or = find(text, "||");
      if (or >= 0) {
        int right = add(text.substring(or + 2), ifTrue, ifFalse, operands);
        return add(text.substring(0, or), ifTrue, right, operands);
      }
      int and = find(text, "&&");
      if (and >= 0) {
        int right = add(text.substring(and + 2), ifTrue, ifFalse, operands);
        return add(text.substring(0, and), right, ifFalse, operands);
      }
      for (String operator : List.of("==", "!=", "<=", ">=", "<", ">")) {
        int at = find(text, operator);
        if (at >= 0) {
          operands.add(comparison(text, at, operator, ifTrue, ifFalse));
          return operands.size() - 1;
        }
      }
      if (text.startsWith("!") && find(text, "&") < 0 && find(text, "|") < 0) {
        return add(text.substring(1), /* ifTrue= */ ifFalse, /* ifFalse= */ ifTrue, operands);
      }
    }
    operands.add(new Operand(text, compact(text), false, ifTrue, ifFalse));
    return operands.size() - 1;
  }

  private static Operand comparison(String text, int at, String operator, int ifTrue, int ifFalse) {
    String left = compact(unwrap(text.substring(0, at)));
    String right = compact(unwrap(text.substring(at + operator.length())));
    boolean zero = ZEROS.contains(left) || ZEROS.contains(right);
    String atom =
        switch (operator) {
          case "<", ">=" -> left + "<" + right;
          case ">", "<=" -> right + "<" + left;
          default -> {
            if (zero) {
              yield ZEROS.contains(left) ? right : left;
            }
            yield left.compareTo(right) < 0 ? left + "==" + right : right + "==" + left;
          }
        };
    boolean inverted =
        operator.equals(">=") || operator.equals("<=") || operator.equals(zero ? "==" : "!=");
    return new Operand(
        text, atom, inverted, inverted ? ifFalse : ifTrue, inverted ? ifTrue : ifFalse);
  }

  static String compact(String text) {
    return CharMatcher.whitespace().removeFrom(text);
  }

  private static String unwrap(String expression) {
    String text = expression.strip();
    while (true) {
      Matcher hint = HINT.matcher(text);
      int open = hint.lookingAt() ? hint.end() : 0;
      if (!text.startsWith("(", open) || closing(text, open) != text.length() - 1) {
        return text;
      }
      text = text.substring(open + 1, text.length() - 1).strip();
    }
  }

  /** The first place of an operator outside all brackets, or -1. */
  private static int find(String text, String operator) {
    int depth = 0;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
      if (text.startsWith("->", at) || text.startsWith("<<", at) || text.startsWith(">>", at)) {
        at++;
      } else if (depth == 0 && text.startsWith(operator, at)) {
        return at;
      }
    }
    return -1;
  }
}
