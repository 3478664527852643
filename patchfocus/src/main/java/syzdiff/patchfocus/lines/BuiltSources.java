package syzdiff.patchfocus.lines;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.source.Includes;
import syzdiff.patchfocus.source.SourceTree;

/** The text that went into a kernel: its units, and the headers that they include. */
record BuiltSources(DebugInfo debugInfo, SourceTree tree) {
  /**
   * Shows the path and text of each file to {@code done}, until it returns true.
   *
   * @param changed the files of the series, whose units come first
   */
  void search(Set<String> changed, BiPredicate<String, String> done) {
    Deque<String> pending =
        debugInfo.units().stream()
            .map(Unit::path)
            .sorted(Comparator.comparing(path -> !changed.contains(path)))
            .collect(Collectors.toCollection(ArrayDeque::new));
    Set<String> seen = new HashSet<>(pending);
    Includes includes = new Includes(tree, changed);
    if (!follow(pending, seen, includes, done)) {
      debugInfo.files().stream().filter(seen::add).forEach(pending::add);
      follow(pending, seen, includes, done);
    }
  }

  private boolean follow(
      Deque<String> pending,
      Set<String> seen,
      Includes includes,
      BiPredicate<String, String> done) {
    while (!pending.isEmpty()) {
      String path = pending.pop();
      String text = tree.text(path);
      if (done.test(path, text)) {
        return true;
      }
      includes.of(path, text).stream().filter(seen::add).forEach(pending::push);
    }
    return false;
  }
}
