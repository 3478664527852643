package syzdiff.patchfocus.lines;

import com.google.common.io.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.source.SourceTree;

/** The text that went into a kernel: its units, and the headers that they include. */
final class BuiltSources {
  private static final Pattern INCLUDE = Pattern.compile("#\\s*+include\\s*+[<\"]([^>\"\\n]++)");
  private static final List<String> SEARCH_PATH =
      List.of("arch/x86/include/", "include/", "arch/x86/include/uapi/", "include/uapi/");

  private final DebugInfo debugInfo;
  private final SourceTree tree;

  BuiltSources(DebugInfo debugInfo, SourceTree tree) {
    this.debugInfo = debugInfo;
    this.tree = tree;
  }

  /**
   * Shows the path and text of each file to {@code done}, until it returns true.
   *
   * @param changed the files of the series. Its units come first, and its headers are found even in
   *     folders that only a Makefile names.
   */
  void search(Set<String> changed, BiPredicate<String, String> done) {
    Deque<String> pending = new ArrayDeque<>();
    for (Unit unit : debugInfo.units()) {
      if (changed.contains(unit.path())) {
        pending.addFirst(unit.path());
      } else {
        pending.addLast(unit.path());
      }
    }
    Set<String> seen = new HashSet<>(pending);
    if (follow(pending, seen, changed, done)) {
      return;
    }
    debugInfo.files().stream().filter(seen::add).forEach(pending::add);
    follow(pending, seen, changed, done);
  }

  private boolean follow(
      Deque<String> pending,
      Set<String> seen,
      Set<String> changed,
      BiPredicate<String, String> done) {
    Map<String, List<String>> resolved = new HashMap<>();
    while (!pending.isEmpty()) {
      String path = pending.pop();
      String text = tree.text(path);
      if (done.test(path, text)) {
        return true;
      }
      for (Matcher include = INCLUDE.matcher(text); include.find(); ) {
        String name = include.group(1);
        String beside = Files.simplifyPath(path + "/../" + name);
        boolean local = text.charAt(include.start(1) - 1) == '"' && tree.has(beside);
        for (String header :
            local ? List.of(beside) : resolved.computeIfAbsent(name, n -> resolve(n, changed))) {
          if (seen.add(header)) {
            pending.addFirst(header);
          }
        }
      }
    }
    return false;
  }

  /** The build makes a wrapper for each header of asm-generic that the architecture lacks. */
  private List<String> resolve(String name, Set<String> changed) {
    return Stream.of(name, name.replace("asm/", "asm-generic/"))
        .flatMap(spelling -> SEARCH_PATH.stream().map(folder -> folder + spelling))
        .filter(tree::has)
        .findFirst()
        .map(List::of)
        .orElseGet(() -> changed.stream().filter(path -> path.endsWith("/" + name)).toList());
  }
}
