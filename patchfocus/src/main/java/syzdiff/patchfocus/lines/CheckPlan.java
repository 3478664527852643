package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Set;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/** What can be known about a removed or changed check of base before anything runs. */
@Internal
public sealed interface CheckPlan {
  /**
   * Base must leave the condition by each of these ways.
   *
   * @param hosts the functions of the binary that hold the condition
   */
  @Internal
  record Required(List<Proof> proofs, Set<Symbol> hosts) implements CheckPlan {}

  /** The check is required, but nothing can show that an input tripped it. */
  @Internal
  record Invisible(String why) implements CheckPlan {}

  /** No input has to trip the check. */
  @Internal
  record Waived(String why) implements CheckPlan {}

  /**
   * How to tell that base went one way.
   *
   * @param what the way, such as "x > 8 is true"
   * @param points each proves it; empty if KCOV cannot tell
   * @param nearest the same, or else the points of the branch that the way shares with others
   */
  @Internal
  record Proof(String what, LongSet points, LongSet nearest) {}
}
