package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.ints.IntList;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.compare.BinaryDiff;

/** What is known about how the binary differs from base; nothing, if {@code diff} is null. */
record Differences(@Nullable BinaryDiff diff) {
  boolean mayInclude(Symbol function) {
    return diff == null || diff.changes(function);
  }

  IntList blocksOf(Symbol function) {
    return diff == null ? IntList.of() : diff.functions().getOrDefault(function, IntList.of());
  }
}
