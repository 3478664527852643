package syzdiff.selftests.choice;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/**
 * What a test may have in common with a patch.
 *
 * @param tree the patched source
 * @param added the lines that the series adds to each file that it changes
 * @param functions the changed functions
 * @param words the identifiers in and on the way to the changed code
 * @param calls the system calls nearest to it
 */
@Internal
public record PatchClues(
    SourceTree tree,
    Map<String, String> added,
    Set<String> functions,
    Set<String> words,
    Set<String> calls) {
  public static final String SELFTESTS = "tools/testing/selftests/";

  private static final int MAX_CALLS = 8;

  public static PatchClues of(PatchFocus focus, Path source) {
    Map<String, String> added = new TreeMap<>();
    for (FileChange change : focus.series().map(Series::changes).orElse(List.of())) {
      String lines =
          change.hunks().stream()
              .flatMap(hunk -> hunk.lines().stream())
              .filter(line -> line.kind() == HunkLine.Kind.ADDED)
              .map(line -> line.text() + "\n")
              .collect(joining());
      added.merge(change.path(), lines, String::concat);
    }
    Map<String, Integer> distances = focus.aim().entryDistances();
    int least = distances.values().stream().min(Integer::compare).orElse(0);
    Set<String> calls =
        distances.entrySet().stream()
            .filter(entry -> entry.getValue() <= least + Aim.CALL_DISTANCE)
            .sorted(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
            .limit(MAX_CALLS)
            .map(Map.Entry::getKey)
            .collect(toSet());
    Path linked = source.resolve("source"); // A build made with O= links to its tree.
    SourceTree tree = new SourceTree(Files.exists(linked.resolve("Kconfig")) ? linked : source);
    return new PatchClues(tree, added, focus.changedFunctions(), focus.aim().words(), calls);
  }

  /** The changed files that are part of the kernel. */
  public List<String> kernelFiles() {
    return added.keySet().stream()
        .filter(path -> !path.startsWith("tools/") && !path.startsWith("Documentation/"))
        .toList();
  }

  /**
   * The regular files with this ending below a folder of the tree, in order. Links are left out.
   */
  public List<String> filesUnder(String folder, String ending) throws IOException {
    if (!Files.isDirectory(tree.root().resolve(folder))) {
      return List.of();
    }
    try (Stream<Path> files =
        Files.find(
            tree.root().resolve(folder),
            Integer.MAX_VALUE,
            (file, attributes) -> attributes.isRegularFile() && file.toString().endsWith(ending))) {
      return files.map(file -> tree.root().relativize(file).toString()).sorted().toList();
    }
  }
}
