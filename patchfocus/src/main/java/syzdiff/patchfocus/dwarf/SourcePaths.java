package syzdiff.patchfocus.dwarf;

import com.google.common.io.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes the build machine's paths relative to the tree, wherever that tree was. */
final class SourcePaths {
  /** Every kernel has this file, so its path shows where the tree was. */
  private static final String LANDMARK = "/init/main.c";

  private final String tree;
  private final Map<String, String> known = new ConcurrentHashMap<>();

  /** Takes the units as they were read, with paths that are not yet relative. */
  SourcePaths(List<Unit> units) {
    tree =
        units.stream()
            .map(unit -> resolve(unit.directory(), unit.path()))
            .filter(path -> path.endsWith(LANDMARK))
            .map(path -> path.substring(0, path.length() - LANDMARK.length()) + "/")
            .findFirst()
            .orElse("");
  }

  /** With a slash at its end; empty if it is not known. */
  String tree() {
    return tree;
  }

  String relative(String directory, String name) {
    return known.computeIfAbsent(
        name.startsWith("/") ? name : directory + "/" + name,
        joined -> {
          String path = Files.simplifyPath(joined);
          String built = Files.simplifyPath(directory) + "/";
          if (!tree.isEmpty() && path.startsWith(tree)) {
            return path.substring(tree.length());
          }
          return path.startsWith(built) ? path.substring(built.length()) : path;
        });
  }

  private static String resolve(String directory, String name) {
    return Files.simplifyPath(name.startsWith("/") ? name : directory + "/" + name);
  }
}
