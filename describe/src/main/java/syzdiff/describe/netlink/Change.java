package syzdiff.describe.netlink;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.binary.Symbol;

/**
 * Where the patch is.
 *
 * @param files those that it changes, and those that its code was compiled into
 * @param callers the functions that hold changed code or lead to it, nearest first
 */
record Change(Set<String> files, Set<String> functions, List<Symbol> callers) {
  /** Farther ones are mostly guesses at indirect calls, through which all leads to all. */
  private static final int MAX_CALLERS = 60;

  static Change of(PatchedKernel kernel) {
    Set<String> functions = kernel.focus().changedFunctions();
    List<Symbol> callers = kernel.focus().callers().keySet().stream().limit(MAX_CALLERS).toList();
    Set<String> files = new LinkedHashSet<>();
    kernel.focus().series().stream()
        .flatMap(series -> series.patches().stream())
        .flatMap(patch -> patch.files().stream())
        .forEach(file -> files.add(file.path()));
    callers.stream()
        .filter(caller -> functions.contains(caller.sourceName()))
        .flatMap(caller -> kernel.binary().debugInfo().unitAt(caller.address()).stream())
        .forEach(unit -> files.add(unit.path()));
    return new Change(files, functions, callers);
  }

  /** The place of the nearest of these among the callers, or a large number. */
  int rank(List<Symbol> handlers) {
    return handlers.stream()
        .mapToInt(callers::indexOf)
        .filter(index -> index >= 0)
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  boolean isReachedFrom(List<Symbol> handlers) {
    return rank(handlers) < Integer.MAX_VALUE;
  }
}
