package syzdiff.kernel.modules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.ModuleFile;
import syzdiff.prog.error.UserException;

/** What Kbuild's own records in a build directory say about its modules. */
final class ModuleIndex {
  /** A header that more modules include belongs to none of them. */
  static final int MAX_INCLUDERS = 8;

  private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

  private final Path obj;

  /** From a module's name to its path without a suffix. */
  private final Map<String, String> stems = new TreeMap<>();

  private final Supplier<Map<String, List<String>>> objects = Suppliers.memoize(this::readObjects);

  ModuleIndex(Path obj) {
    this.obj = obj;
    // Since Linux 6.2 it lists the modules' objects, and before that the modules.
    for (String path : WORDS.split(text("modules.order"))) {
      String stem = path.replaceFirst("\\.k?o$", "");
      stems.put(canonical(stem.substring(stem.lastIndexOf('/') + 1)), stem);
    }
  }

  /** The kernel spells a module's name with underscores, whatever its file is called. */
  private static String canonical(String name) {
    return name.replace('-', '_');
  }

  /** The names of the modules that these files of the source tree went into. */
  Set<String> builtFrom(Collection<String> files) {
    Set<String> names = new TreeSet<>();
    for (String file : stems.isEmpty() ? List.<String>of() : files) {
      if (!file.matches(".*\\.([chS]|rs)")) {
        continue;
      }
      String object = file.replaceFirst("\\.\\w+$", ".o");
      String record = file.endsWith(".h") ? "" : commandRecord(object);
      if (record.isEmpty()) {
        names.addAll(includers(file));
      } else if (record.contains("-DMODULE") || record.contains("--cfg MODULE")) {
        stems.keySet().stream()
            .filter(name -> objectsOf(name).contains(object))
            .forEach(names::add);
      }
    }
    return names;
  }

  /** Outside include/, a file is looked for only in the objects of its own part of the tree. */
  private List<String> includers(String file) {
    String folder = file.replaceFirst("((?<=^|/)include/.*|[^/]*)$", "");
    Pattern mention = Pattern.compile("(?<=[ /])" + Pattern.quote(file) + "\\s");
    List<String> found =
        stems.keySet().stream()
            .filter(name ->
                objectsOf(name).stream()
                    .filter(object -> object.startsWith(folder))
                    .map(this::commandRecord)
                    .anyMatch(record -> record.contains(file) && mention.matcher(record).find()))
            .limit(MAX_INCLUDERS + 1)
            .toList();
    return found.size() > MAX_INCLUDERS ? List.of() : found;
  }

  /** Those of the modules that this build has, and their dependencies, in an order that loads. */
  SequencedMap<String, Path> withDependencies(Collection<String> names) {
    SequencedMap<String, Path> ordered = new LinkedHashMap<>();
    Set<String> seen = new HashSet<>();
    names.forEach(name -> visit(canonical(name), seen, ordered));
    return ordered;
  }

  private void visit(String name, Set<String> seen, SequencedMap<String, Path> ordered) {
    Optional<Path> file = fileOf(name);
    if (file.isEmpty() || !seen.add(name)) {
      return;
    }
    ModuleFile module = ModuleFile.open(file.get());
    for (String needed : module.dependencies()) {
      if (!has(needed)) {
        throw new UserException(
            "%s needs the module %s, which modules.order does not list. Run 'make modules' for that kernel."
                .formatted(file.get(), needed));
      }
      visit(canonical(needed), seen, ordered);
    }
    module.softDependencies().forEach(wanted -> visit(canonical(wanted), seen, ordered));
    ordered.put(name, file.get());
  }

  boolean has(String name) {
    return stems.containsKey(canonical(name));
  }

  private Optional<Path> fileOf(String name) {
    return Optional.ofNullable(stems.get(name)).map(stem -> obj.resolve(stem + ".ko"));
  }

  private List<String> objectsOf(String name) {
    return objects.get().getOrDefault(name, List.of());
  }

  private Map<String, List<String>> readObjects() {
    Map<String, List<String>> all = new HashMap<>();
    stems.forEach((name, stem) ->
        all.put(
            name,
            WORDS
                .splitToStream(text(stem + ".mod"))
                .filter(word -> word.endsWith(".o"))
                .map(object -> Path.of(object).normalize().toString())
                .toList()));
    return all;
  }

  /** The command that compiled an object, and every file that it read. */
  private String commandRecord(String object) {
    int name = object.lastIndexOf('/') + 1;
    return text(object.substring(0, name) + "." + object.substring(name) + ".cmd");
  }

  private String text(String path) {
    Path file = obj.resolve(path);
    try {
      return Files.isRegularFile(file) ? Files.readString(file, ISO_8859_1) : "";
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }
}
