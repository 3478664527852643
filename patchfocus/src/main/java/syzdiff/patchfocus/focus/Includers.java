package syzdiff.patchfocus.focus;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.io.Files;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.source.SourceTree;

/** Finds the built C files that include a changed header directly. */
final class Includers {
  /** A header with this many includers says nothing about where to look. */
  private static final int TOO_MANY = 50;

  private static final Pattern INCLUDE = Pattern.compile("#\\s*+include\\s*+[<\"]([^>\"\\n]++)");

  private Includers() {}

  static Set<String> of(Set<String> changed, List<Unit> units, SourceTree tree) {
    SetMultimap<String, String> headersByName = HashMultimap.create();
    for (String path : changed) {
      if (path.endsWith(".h")) {
        String name =
            path.substring(path.contains("include/") ? path.lastIndexOf("include/") + 8 : 0);
        headersByName.put(path, path);
        headersByName.put(name, path);
        headersByName.put(name.replaceFirst("^uapi/", ""), path);
      }
    }
    SetMultimap<String, String> includers = HashMultimap.create();
    for (Unit unit : headersByName.isEmpty() ? List.<Unit>of() : units) {
      for (Matcher include = INCLUDE.matcher(tree.text(unit.path())); include.find(); ) {
        String beside = Files.simplifyPath(unit.path() + "/../" + include.group(1));
        for (String name : List.of(include.group(1), beside)) {
          headersByName.get(name).forEach(header -> includers.put(header, unit.path()));
        }
      }
    }
    Set<String> found = new TreeSet<>();
    includers.asMap().values().stream()
        .filter(files -> files.size() < TOO_MANY)
        .forEach(found::addAll);
    return found;
  }
}
