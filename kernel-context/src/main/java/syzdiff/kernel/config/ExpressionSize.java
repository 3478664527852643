package syzdiff.kernel.config;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Measures an RE2 expression before it is compiled. RE2/J writes counted repeats out in full and
 * recurses on groups, so a short expression can exhaust its heap or its stack.
 */
final class ExpressionSize {
  /** In characters, with counted repeats written out. */
  static final int MAX = 4_000;

  static final int MAX_NESTING = 100;

  /** A quotation, an escape, a class, flags, a counted repeat, or any other character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\\\Q.*?(?:\\\\E|\\z)|\\\\[xpP]\\{[\\w^]*+\\}|\\\\."
              + "|\\[\\^?+\\]?+(?:\\[:\\^?\\w++:\\]|\\\\.|[^\\]])*+\\]?"
              + "|\\(\\?[\\w-]*+\\)|\\{(\\d{1,9})(?:,(\\d{0,9}))?\\}|.",
          Pattern.DOTALL);

  /** A repeat that follows one of these applies to what came before it. */
  private static final Pattern NO_OPERAND = Pattern.compile("[*+?]|\\\\Q\\\\E|\\(\\?.*");

  private ExpressionSize() {}

  /** The size; anything above {@link #MAX} if the expression is too large or nests too deeply. */
  static long of(String expression) {
    if (expression.length() > MAX) {
      return expression.length();
    }
    Deque<Long> groupStarts = new ArrayDeque<>();
    long size = 0;
    long operandStart = 0;
    for (Matcher token = TOKEN.matcher(expression); size <= MAX && token.find(); ) {
      String text = token.group();
      if (token.group(1) != null) {
        long count = Math.max(number(token.group(1)), number(token.group(2)));
        size += (size - operandStart) * Math.max(0, count - 1);
        continue;
      }
      if (text.equals("(")) {
        groupStarts.push(size);
      }
      if (groupStarts.size() > MAX_NESTING) {
        return MAX + 1;
      }
      if (text.equals(")") && !groupStarts.isEmpty()) {
        operandStart = groupStarts.pop();
      } else if (!NO_OPERAND.matcher(text).matches()) {
        operandStart = size;
      }
      size += text.startsWith("\\Q") ? text.length() : 1;
    }
    return size;
  }

  private static long number(@Nullable String digits) {
    return digits == null || digits.isEmpty() ? 0 : Long.parseLong(digits);
  }
}
