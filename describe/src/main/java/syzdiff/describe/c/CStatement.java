package syzdiff.describe.c;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** A C statement. Labels are statements of their own. */
@Internal
public sealed interface CStatement {
  /** The lines of a simple statement, or of a compound one's head. */
  record Lines(int first, int last) {}

  record Block(List<CStatement> statements) implements CStatement {}

  record Evaluation(Lines lines, CExpression expression) implements CStatement {}

  record Local(Lines lines, CExpression.TypeName type, String name, CExpression value)
      implements CStatement {}

  record If(Lines lines, CExpression test, CStatement then, CStatement otherwise)
      implements CStatement {}

  /** A for or a while. */
  record Loop(Lines lines, CStatement start, CExpression test, CExpression step, CStatement body)
      implements CStatement {}

  /** {@code lines} are those of the test. */
  record DoLoop(CStatement body, Lines lines, CExpression test) implements CStatement {}

  /** A loop that a macro such as nla_for_each_nested makes. */
  record MacroLoop(CExpression.Invocation head, CStatement body) implements CStatement {}

  record Switch(Lines lines, CExpression selector, List<CStatement> body) implements CStatement {}

  /** {@code low} and {@code high} differ in a range. */
  record Case(CExpression low, CExpression high) implements CStatement {}

  record Default() implements CStatement {}

  record Label(String name) implements CStatement {}

  record Return(Lines lines, CExpression value) implements CStatement {}

  record Goto(String label) implements CStatement {}

  /** A break or a continue. */
  record Break() implements CStatement {}

  /** Every expression in the statement, at any depth. */
  default Stream<CExpression> expressions() {
    return switch (this) {
      case Block block -> block.statements.stream().flatMap(CStatement::expressions);
      case Evaluation evaluation -> evaluation.expression.parts();
      case Local local -> local.value.parts();
      case If branch ->
          Stream.concat(
              branch.test.parts(),
              Stream.of(branch.then, branch.otherwise).flatMap(CStatement::expressions));
      case Loop loop ->
          Stream.concat(
              Stream.of(loop.test, loop.step).flatMap(CExpression::parts),
              Stream.of(loop.start, loop.body).flatMap(CStatement::expressions));
      case DoLoop loop -> Stream.concat(loop.body.expressions(), loop.test.parts());
      case MacroLoop loop -> Stream.concat(loop.head.parts(), loop.body.expressions());
      case Switch choice ->
          Stream.concat(choice.selector.parts(), new Block(choice.body).expressions());
      case Return exit -> exit.value.parts();
      default -> Stream.empty();
    };
  }
}
