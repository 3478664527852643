package syzdiff.patchfocus.source;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** Finds the KUnit suites that belong to some changed lines. */
@Internal
public final class KunitSuites {
  /** Besides those that the series itself changes. A common function is in dozens. */
  private static final int MAX_NEAR = 3;

  private static final Pattern TEST_FILE = Pattern.compile("[\\w-]*(test|kunit)[\\w-]*\\.c");
  private static final Pattern SUITE =
      Pattern.compile("struct kunit_suite \\w+ = \\{[^}]*?\\.name\\s*=\\s*\"([\\w.-]+)\"");
  private static final Pattern CALL = Pattern.compile("(\\w++)\\s*+\\(");
  private static final Set<String> TEST_WORDS = Set.of("test", "tests", "kunit", "c", "h");
  private static final List<String> TEST_FOLDERS = List.of("", "test/", "tests/", "kunit/");

  /** The tests of libraries and of the core's headers are not beside them. */
  private static final List<String> SHARED_FOLDERS = List.of("lib/", "lib/math/", "kernel/");

  /** A source file with the names of its suites. */
  @Internal
  public record SuiteFile(String path, List<String> suites) {}

  private record Near(SuiteFile file, boolean namesake, int calls) {}

  private KunitSuites() {}

  /** Those that the lines are part of, then those named after their files or that call them. */
  public static List<SuiteFile> of(SourceTree tree, Map<String, Collection<Integer>> changedLines)
      throws IOException {
    List<String> changed =
        changedLines.keySet().stream()
            .filter(path -> path.matches("(?!tools/|Documentation/).*\\.[ch]"))
            .toList();
    Set<String> functions =
        changed.stream()
            .flatMap(path ->
                changedLines.getOrDefault(path, List.of()).stream()
                    .flatMap(line -> tree.file(path).functionAt(line).stream()))
            .map(SourceFunction::name)
            .collect(toSet());
    Set<Set<String>> names = changed.stream().map(KunitSuites::words).collect(toSet());
    List<Near> near = new ArrayList<>();
    for (String path : Sets.difference(testFilesNear(tree, changed), changedLines.keySet())) {
      Set<String> called =
          CALL.matcher(tree.text(path)).results().map(call -> call.group(1)).collect(toSet());
      near.add(
          new Near(
              read(tree, path),
              names.contains(words(path)),
              Sets.intersection(called, functions).size()));
    }
    Stream<SuiteFile> nearest =
        near.stream()
            .filter(
                each -> !each.file().suites().isEmpty() && (each.namesake() || each.calls() > 0))
            .sorted(Comparator.comparing(Near::namesake).thenComparingInt(Near::calls).reversed())
            .limit(MAX_NEAR)
            .map(Near::file);
    return Stream.concat(changed.stream().map(path -> read(tree, path)), nearest)
        .filter(file -> !file.suites().isEmpty())
        .toList();
  }

  private static SuiteFile read(SourceTree tree, String path) {
    return new SuiteFile(
        path, SUITE.matcher(tree.text(path)).results().map(suite -> suite.group(1)).toList());
  }

  private static Set<String> testFilesNear(SourceTree tree, List<String> changed)
      throws IOException {
    Set<String> folders = new TreeSet<>();
    for (String path : changed) {
      folders.add(path.substring(0, path.lastIndexOf('/') + 1));
      if (path.startsWith("include/") || path.startsWith("lib/")) {
        folders.addAll(SHARED_FOLDERS);
      }
    }
    Set<String> files = new TreeSet<>();
    for (String parent : folders) {
      for (String child : TEST_FOLDERS) {
        Path folder = tree.root().resolve(parent + child);
        for (Path file :
            Files.isDirectory(folder) ? MoreFiles.listFiles(folder) : List.<Path>of()) {
          String name = file.getFileName().toString();
          if (child.isEmpty() ? TEST_FILE.matcher(name).matches() : name.endsWith(".c")) {
            files.add(parent + child + name);
          }
        }
      }
    }
    return files;
  }

  /** What a file's name says that it is about. */
  private static Set<String> words(String path) {
    return Stream.of(path.substring(path.lastIndexOf('/') + 1).split("[-_.]"))
        .filter(word -> !TEST_WORDS.contains(word))
        .collect(toSet());
  }
}
