package syzdiff.describe.c;

import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/** C's integer operators, on 64 bits. */
@Internal
public final class Arithmetic {
  private Arithmetic() {}

  /** Null for an operator that is not arithmetic. */
  public static @Nullable LongUnaryOperator unary(String operator) {
    return switch (operator) {
      case "-" -> a -> -a;
      case "+" -> a -> a;
      case "~" -> a -> ~a;
      case "!" -> a -> truth(a == 0);
      default -> null;
    };
  }

  /** Null for the comma. */
  public static @Nullable LongBinaryOperator binary(String operator) {
    return switch (operator) {
      case "+" -> (a, b) -> a + b;
      case "-" -> (a, b) -> a - b;
      case "*" -> (a, b) -> a * b;
      case "/" -> (a, b) -> b == 0 ? 0 : a / b;
      case "%" -> (a, b) -> b == 0 ? 0 : a % b;
      case "<<" -> (a, b) -> a << b;
      case ">>" -> (a, b) -> a >>> b;
      case "&" -> (a, b) -> a & b;
      case "|" -> (a, b) -> a | b;
      case "^" -> (a, b) -> a ^ b;
      case "==" -> (a, b) -> truth(a == b);
      case "!=" -> (a, b) -> truth(a != b);
      case "<" -> (a, b) -> truth(a < b);
      case ">" -> (a, b) -> truth(a > b);
      case "<=" -> (a, b) -> truth(a <= b);
      case ">=" -> (a, b) -> truth(a >= b);
      case "&&" -> (a, b) -> truth(a != 0 && b != 0);
      case "||" -> (a, b) -> truth(a != 0 || b != 0);
      default -> null;
    };
  }

  /** The bits that a cast to a type keeps. A signed type is taken to be wide enough. */
  public static long mask(CType type) {
    return type instanceof CType.Int number && !number.signed() && type.size() < Long.BYTES
        ? (1L << (Byte.SIZE * type.size())) - 1
        : -1;
  }

  /** Computes numbers and operators; {@code others} gives the value of anything else. */
  static OptionalLong fold(CExpression expression, Function<CExpression, OptionalLong> others) {
    switch (expression) {
      case CExpression.Literal(long value) -> {
        return OptionalLong.of(value);
      }
      case CExpression.Unary(String name, CExpression operand) -> {
        LongUnaryOperator operator = unary(name);
        OptionalLong value = fold(operand, others);
        return operator == null || value.isEmpty()
            ? OptionalLong.empty()
            : OptionalLong.of(operator.applyAsLong(value.getAsLong()));
      }
      case CExpression.Binary(String name, CExpression left, CExpression right) -> {
        LongBinaryOperator operator = binary(name);
        OptionalLong a = fold(left, others);
        OptionalLong b = a.isEmpty() ? a : fold(right, others);
        return operator == null || b.isEmpty()
            ? OptionalLong.empty()
            : OptionalLong.of(operator.applyAsLong(a.getAsLong(), b.getAsLong()));
      }
      case CExpression.Choice(CExpression test, CExpression yes, CExpression no) -> {
        OptionalLong value = fold(test, others);
        return value.isEmpty() ? value : fold(value.getAsLong() != 0 ? yes : no, others);
      }
      default -> {
        return others.apply(expression);
      }
    }
  }

  private static long truth(boolean holds) {
    return holds ? 1 : 0;
  }
}
