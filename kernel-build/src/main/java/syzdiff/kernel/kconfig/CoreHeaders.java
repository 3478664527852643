package syzdiff.kernel.kconfig;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import syzdiff.patchfocus.source.SourceTree;

/** The headers that most files include. Kbuild compiles those again when one's option changes. */
final class CoreHeaders {
  private static final List<String> ROOTS =
      List.of("linux/mm.h", "linux/fs.h", "linux/module.h", "linux/sched/signal.h");
  private static final Pattern INCLUDE = Pattern.compile("#\\s*+include\\s*+<([\\w/-]++\\.h)>");
  private static final Pattern OPTION = Pattern.compile("CONFIG_(\\w++)");

  private CoreHeaders() {}

  /** The options that they name. */
  static Set<String> options(Path tree) {
    SourceTree source = new SourceTree(tree);
    Set<String> options = new HashSet<>();
    Set<String> seen = new HashSet<>(ROOTS);
    for (Deque<String> open = new ArrayDeque<>(ROOTS); !open.isEmpty(); ) {
      String header = open.remove();
      String text = source.text("include/" + header) + source.text("arch/x86/include/" + header);
      OPTION.matcher(text).results().forEach(option -> options.add(option.group(1)));
      INCLUDE
          .matcher(text)
          .results()
          .map(found -> found.group(1))
          .filter(seen::add)
          .forEach(open::add);
    }
    return options;
  }
}
