package syzdiff.describe.netlink;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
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

  private static final int MAX_INCLUDERS = 6;
  private static final Pattern NETWORKING =
      Pattern.compile(
          "(net|drivers/net|include/net)/.*|include/.*/(net|if_|nf_|ip|rtnet|pkt_|tc_).*");

  static boolean isNetworking(String path) {
    return NETWORKING.matcher(path).matches();
  }

  static Change of(PatchedKernel kernel) {
    Set<String> functions = kernel.focus().changedFunctions();
    List<Symbol> callers = kernel.focus().callers().keySet().stream().limit(MAX_CALLERS).toList();
    Set<String> files = new LinkedHashSet<>();
    kernel.focus().series().stream()
        .flatMap(series -> series.patches().stream())
        .flatMap(patch -> patch.files().stream())
        .forEach(file -> files.add(file.path()));
    // A header's code is in the files that include it. Without a patch, only the code tells.
    if (files.isEmpty()
        || files.stream().anyMatch(path -> path.endsWith(".h") && isNetworking(path))) {
      kernel
          .focus()
          .aim()
          .targets()
          .longStream()
          .sorted()
          .mapToObj(target -> kernel.binary().debugInfo().unitAt(target))
          .flatMap(Optional::stream)
          .distinct()
          .limit(MAX_INCLUDERS)
          .forEach(unit -> files.add(unit.path()));
    }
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
