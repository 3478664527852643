package syzdiff.cluster.tree;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.jgit.diff.DiffEntry;
import org.eclipse.jgit.patch.FileHeader;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * Finds the commit that a series applies to: its {@code base-commit:}, else the newest commit of a
 * tree that has the blobs which its diffs name, else the tip of a tree. One finder fetches the
 * trees at most once.
 */
@Internal
public final class BaseFinder {
  /** How far back a tree is searched. Few send a series that was written on anything older. */
  private static final String MAX_AGE = "6.months";

  private static final int MAX_CHANGES = 100;

  /** Enough to tell commits apart, and few enough for a command line. */
  private static final int MAX_BLOBS = 200;

  /** A shell's status for a process that a signal ended is above this. */
  private static final int HIGHEST_GIT_STATUS = 128;

  private final KernelClone clone;
  private boolean fetched;

  private record Tip(String name, String commit) {}

  public BaseFinder(KernelClone clone) {
    this.clone = clone;
  }

  /**
   * @throws UserException if a tree that is needed cannot be fetched. On a stale tree, a good
   *     series might not apply.
   */
  public SeriesBase find(Series series) throws IOException, InterruptedException {
    List<String> failures = new ArrayList<>();
    if (series.baseCommit().isPresent()) {
      String given = series.baseCommit().get();
      Optional<String> stated = clone.obtain(given);
      if (stated.isEmpty()) {
        failures.add("its base-commit %.12s is in no known tree".formatted(given));
      } else if (applies(series, new Tip("its base-commit", stated.get()), failures)) {
        return new SeriesBase.Stated(stated.get());
      }
    }
    Map<String, String> blobs = blobs(series);
    List<Tip> tips = tips(series.subject());
    for (Tip tip : tips) {
      Optional<String> match = newestWith(blobs, tip.commit());
      if (match.isPresent() && applies(series, new Tip(tip.name(), match.get()), failures)) {
        return new SeriesBase.Guessed(
            match.get(), "the newest commit of " + tip.name() + " with the series' blob ids");
      }
    }
    for (Tip tip : tips) {
      if (applies(series, tip, failures)) {
        return new SeriesBase.Guessed(tip.commit(), "the tip of " + tip.name());
      }
    }
    return new SeriesBase.NotFound(
        "No base fits the series: "
            + String.join("; ", failures.stream().distinct().toList())
            + ".");
  }

  /** Those that the subject names come first. With no trees, HEAD stands in. */
  private List<Tip> tips(String subject) throws IOException, InterruptedException {
    if (clone.trees().isEmpty()) {
      return List.of(tip("HEAD", "HEAD"));
    }
    if (!fetched) {
      clone.fetch();
      fetched = true;
    }
    List<RemoteTree> trees = new ArrayList<>(clone.trees());
    trees.sort(Comparator.comparing(tree -> !tree.isNamedIn(subject)));
    List<Tip> tips = new ArrayList<>();
    for (RemoteTree tree : trees) {
      tips.add(tip(tree.name(), tree.ref()));
    }
    return tips;
  }

  private Tip tip(String name, String ref) throws IOException, InterruptedException {
    Optional<String> commit = clone.find(ref);
    if (commit.isEmpty()) {
      throw new UserException(
          "%s has no commit at %s. Name a tree with -tree."
              .formatted(clone.git().repository(), name));
    }
    return new Tip(name, commit.get());
  }

  /** By path, the abbreviated id that each file had before the series, from its index line. */
  private static Map<String, String> blobs(Series series) {
    Map<String, String> blobs = new LinkedHashMap<>();
    Set<String> changed = new HashSet<>();
    for (Patch patch : series.patches()) {
      org.eclipse.jgit.patch.Patch diff = new org.eclipse.jgit.patch.Patch();
      diff.parse(patch.diff(), 0, patch.diff().length);
      for (FileHeader file : diff.getFiles()) {
        if (file.getChangeType() != DiffEntry.ChangeType.ADD
            && file.getOldId() != null
            && !changed.contains(file.getOldPath())
            && blobs.size() < MAX_BLOBS) {
          blobs.putIfAbsent(file.getOldPath(), file.getOldId().name());
        }
        changed.add(file.getNewPath());
      }
    }
    return blobs;
  }

  private Optional<String> newestWith(Map<String, String> blobs, String tip)
      throws IOException, InterruptedException {
    if (blobs.isEmpty()) {
      return Optional.empty();
    }
    if (has(tip, blobs)) {
      return Optional.of(tip);
    }
    // The newest commit with some state of the files is the parent of one that changed them.
    String changes =
        onPaths(
            blobs.keySet(),
            "rev-list",
            "--first-parent",
            "--since=" + MAX_AGE,
            "--max-count=" + MAX_CHANGES,
            tip);
    for (String change : changes.lines().toList()) {
      Optional<String> parent = clone.find(change + "^");
      if (parent.isPresent() && has(parent.get(), blobs)) {
        return parent;
      }
    }
    return Optional.empty();
  }

  private boolean has(String commit, Map<String, String> blobs)
      throws IOException, InterruptedException {
    Map<String, String> present = new HashMap<>();
    String listing = onPaths(blobs.keySet(), "ls-tree", "-z", commit);
    // Each entry is a mode, a type and an id, then a tab and the path.
    for (String entry : Splitter.on('\0').omitEmptyStrings().split(listing)) {
      int tab = entry.indexOf('\t');
      present.put(entry.substring(tab + 1), entry.substring(entry.lastIndexOf(' ', tab) + 1, tab));
    }
    return blobs.entrySet().stream()
        .allMatch(blob -> present.getOrDefault(blob.getKey(), "").startsWith(blob.getValue()));
  }

  private String onPaths(Set<String> paths, String... command)
      throws IOException, InterruptedException {
    Stream<String> rest = Stream.concat(Stream.of("--"), paths.stream());
    return clone.git().check(Stream.concat(Stream.of(command), rest).toArray(String[]::new));
  }

  /**
   * Applies the series as {@code git am} would, but to an index of its own, so that no file is
   * written. If it fails, the cause is added to {@code failures}.
   */
  private boolean applies(Series series, Tip base, List<String> failures)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("syz-diff-base").toAbsolutePath();
    try {
      GitProgram git =
          new GitProgram(
              clone.git().repository(),
              Map.of("GIT_INDEX_FILE", folder.resolve("index").toString()));
      git.check("read-tree", "--no-sparse-checkout", base.commit());
      for (int i = 0; i < series.patches().size(); i++) {
        Path diff = Files.write(folder.resolve("diff"), series.patches().get(i).diff());
        GitProgram.Exit exit = git.run("apply", "--cached", "--whitespace=nowarn", diff.toString());
        if (exit.status() > HIGHEST_GIT_STATUS) {
          throw new UserException("git apply ended with code " + exit.status());
        }
        if (exit.status() != 0) {
          failures.add(
              "patch %d fails on %s, %.12s (%s)"
                  .formatted(
                      i + 1,
                      base.name(),
                      base.commit(),
                      exit.errors().lines().findFirst().orElse("")));
          return false;
        }
      }
      clone.keep(base.commit());
      return true;
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
