package syzdiff.describe.netlink.code;

import java.util.List;
import syzdiff.prog.api.Internal;

/** A C statement. A declaration is a sequence of assignments. */
@Internal
public sealed interface CStmt {
  CStmt NOTHING = new Compound(List.of());

  record Compound(List<CStmt> statements) implements CStmt {}

  record Evaluate(CExpr expression) implements CStmt {}

  record If(CExpr condition, CStmt then, CStmt otherwise) implements CStmt {}

  record Switch(CExpr subject, List<CStmt> body) implements CStmt {}

  /** {@code high} is {@code low} unless the label has a range. */
  record CaseLabel(CExpr low, CExpr high) implements CStmt {}

  record DefaultLabel() implements CStmt {}

  record Loop(CStmt start, CExpr condition, CExpr step, CStmt body) implements CStmt {}

  /** A loop that a macro such as nla_for_each_nested makes. */
  record MacroLoop(CExpr.Invocation head, CStmt body) implements CStmt {}

  record Return(CExpr value) implements CStmt {}

  record Goto(String label) implements CStmt {}

  record GotoLabel(String name) implements CStmt {}

  /** Also continue. */
  record Break() implements CStmt {}
}
