package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.series.ChangedLine;

/**
 * A changed file, mapped to the binary.
 *
 * @param indirect whether it may change code that has no changed line, as a macro or a Makefile can
 */
public record FilePlan(
    String path,
    SequencedMap<ChangedLine, LinePlan> lines,
    List<Function> functions,
    boolean indirect) {

  /**
   * A changed function of the source.
   *
   * @param hosts the functions of the binary that hold its code: itself, or where it was inlined
   * @param points each shows that it was entered; empty if it is not instrumented
   */
  public record Function(String name, Set<Symbol> hosts, LongSet points) {}
}
