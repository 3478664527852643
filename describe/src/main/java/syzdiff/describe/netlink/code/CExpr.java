package syzdiff.describe.netlink.code;

import java.util.List;
import java.util.Map;
import syzdiff.prog.api.Internal;

/** A C expression. */
@Internal
public sealed interface CExpr {
  /** A string, or something that the parser passed over. */
  CExpr UNREAD = new Identifier("");

  record Identifier(String name) implements CExpr {}

  record Integral(long value) implements CExpr {}

  record Prefixed(String operator, CExpr operand) implements CExpr {}

  record Infix(String operator, CExpr left, CExpr right) implements CExpr {}

  /** Also a compound assignment or an increment, spelt out. */
  record Assignment(CExpr target, CExpr value) implements CExpr {}

  record Ternary(CExpr condition, CExpr then, CExpr otherwise) implements CExpr {}

  /** Also sizeof. {@code function} is empty for a call through a pointer. */
  record Invocation(String function, List<CExpr> arguments) implements CExpr {}

  record Subscript(CExpr array, CExpr index) implements CExpr {}

  /** With a dot or an arrow. */
  record Selection(CExpr object, String member) implements CExpr {}

  /** {@code name} is a tag, a typedef, or keywords such as "unsigned int". */
  record TypeName(String name, boolean pointer) implements CExpr {}

  record Conversion(TypeName type, CExpr operand) implements CExpr {}

  /** An initialiser, as far as it names its members. */
  record Braces(Map<String, CExpr> members) implements CExpr {}
}
