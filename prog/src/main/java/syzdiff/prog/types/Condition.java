package syzdiff.prog.types;

import java.util.List;

/** The expression of an {@code if[…]} attribute. It holds when it is not zero. */
public sealed interface Condition {
  record Literal(long value) implements Condition {}

  /** {@code value[path]}, with the path as written, as in {@link LengthType}. */
  record Value(List<String> path) implements Condition {}

  record Binary(Operator operator, Condition left, Condition right) implements Condition {}

  enum Operator {
    OR,
    EQUAL,
    NOT_EQUAL,
    BIT_AND
  }
}
