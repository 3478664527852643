package syzdiff.describe.c;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** A C expression, with its macros not expanded. */
@Internal
public sealed interface CExpression {
  record Name(String name) implements CExpression {}

  record Literal(long value) implements CExpression {}

  /** A string, without its quotes and with its escapes as written. */
  record Text(String text) implements CExpression {}

  record Unary(String operator, CExpression operand) implements CExpression {}

  record Binary(String operator, CExpression left, CExpression right) implements CExpression {}

  /** {@code operator} is "+" for += and so on, and empty for a plain assignment. */
  record Assign(String operator, CExpression target, CExpression value) implements CExpression {}

  /** ++ or --, on either side. {@code operator} is "+" or "-". */
  record Increment(String operator, CExpression target) implements CExpression {
    public Assign asAssign() {
      return new Assign(operator, target, new Literal(1));
    }
  }

  record Choice(CExpression test, CExpression yes, CExpression no) implements CExpression {}

  /** Through a dot or an arrow. */
  record Access(CExpression owner, String member) implements CExpression {}

  record Subscript(CExpression array, CExpression index) implements CExpression {}

  record Cast(TypeName type, CExpression operand) implements CExpression {}

  /** Of a function or a macro, or of sizeof. The name is empty for a call through a pointer. */
  record Invocation(String name, List<CExpression> arguments) implements CExpression {}

  /**
   * A type, which is an expression where it is the argument of a macro.
   *
   * @param base without qualifiers, such as "struct file" or "unsigned long"
   */
  record TypeName(String base, int pointers, List<CExpression> dimensions) implements CExpression {}

  /** A list in braces. */
  record Initialiser(List<Item> items) implements CExpression {
    /** {@code .member = value}, {@code [index] = value}, or a value alone. */
    public record Item(@Nullable String member, @Nullable CExpression index, CExpression value) {}
  }

  /** What is absent, or what the parser does not model, such as a statement in an expression. */
  record Unparsed() implements CExpression {}

  /** This expression and all within it. */
  default Stream<CExpression> parts() {
    List<CExpression> inner =
        switch (this) {
          case Unary unary -> List.of(unary.operand);
          case Binary binary -> List.of(binary.left, binary.right);
          case Assign assignment -> List.of(assignment.target, assignment.value);
          case Increment increment -> List.of(increment.target);
          case Choice choice -> List.of(choice.test, choice.yes, choice.no);
          case Access access -> List.of(access.owner);
          case Subscript subscript -> List.of(subscript.array, subscript.index);
          case Cast cast -> List.of(cast.operand);
          case Invocation call -> call.arguments;
          case Initialiser list -> list.items.stream().map(Initialiser.Item::value).toList();
          default -> List.of();
        };
    return Stream.concat(Stream.of(this), inner.stream().flatMap(CExpression::parts));
  }
}
