package syzdiff.patchfocus.guards;

import java.util.List;
import syzdiff.prog.api.Internal;

/** A check of base that the series removes, changes or moves. */
@Internal
public sealed interface ChangedCheck {
  String path();

  /** The first of its lines that the series removes, numbered as in base. */
  int line();

  /** The kernels differ for the inputs that leave the condition by one of these ways. */
  @Internal
  record Branching(String path, int line, EditedFunction owner, Guard guard, List<Way> ways)
      implements ChangedCheck {}

  /** A limit that no branch of its own enforces, so that coverage cannot show it at work. */
  @Internal
  record Branchless(String path, int line, String what) implements ChangedCheck {}

  /** A check that no input has to trip, since nothing is lost with it. */
  @Internal
  record Excused(String path, int line, String why) implements ChangedCheck {}

  /**
   * One way out of a condition.
   *
   * @param holds the value of the whole condition
   * @param rank how many earlier operands can give it that value
   * @param count how many operands can
   * @param operand the one that decides, as it is written
   * @param value what that operand is then
   */
  @Internal
  record Way(boolean holds, int rank, int count, String operand, boolean value) {
    public String text() {
      return operand + " is " + value;
    }
  }
}
