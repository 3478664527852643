package syzdiff.kernel.build;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.Patch;
import syzdiff.prog.error.UserException;

/** Applies patches to a tree whose files are hard links, leaving their other names unchanged. */
final class Patcher {
  private static final Pattern FILE = Pattern.compile("patching file '?([^' ]++)");
  private static final Pattern FAILED = Pattern.compile("Hunk #(\\d{1,6}) FAILED");

  /** The exit status of patch(1). For trouble such as a full disk it is 2. */
  private static final int HUNKS_FAILED = 1;

  private final Path tree;
  private final Path scratch;
  private final BuildSandbox sandbox;

  /** {@code scratch} is a folder on the tree's file system. */
  Patcher(Path tree, Path scratch, BuildSandbox sandbox) {
    this.tree = tree;
    this.scratch = scratch;
    this.sandbox = sandbox;
  }

  void apply(Patch patch) throws IOException, InterruptedException {
    for (FileChange change : patch.files()) {
      if (change.binary()) {
        throw refusal(patch, change.path() + " is binary, and only text changes can be applied");
      }
      makePrivate(patch, change.oldPath());
      makePrivate(patch, change.newPath());
    }
    Path diff = Files.write(scratch.resolve("patch.diff"), patch.diff());
    List<String> command =
        List.of(
            "patch",
            "-p1",
            "--batch",
            "--forward",
            "--no-backup-if-mismatch",
            "--reject-file=-",
            "-d",
            tree.toString(),
            "-i",
            diff.toString());
    Command.Outcome outcome = Command.run(sandbox.confine(command, diff, tree), line -> {});
    if (outcome.status() == HUNKS_FAILED) {
      throw refusal(patch, explain(patch, outcome.output()));
    }
    if (!outcome.succeeded()) {
      throw new UserException(
          "the patch \"%s\" cannot be applied: %s"
              .formatted(patch.subject(), explain(patch, outcome.output())));
    }
  }

  private void makePrivate(Patch patch, @Nullable String path) throws IOException {
    if (path == null) {
      return;
    }
    Path file = tree.resolve(path).normalize();
    Path folder = file.getParent();
    while (folder != null && !Files.exists(folder, NOFOLLOW_LINKS)) {
      folder = folder.getParent();
    }
    if (folder == null || !Files.exists(folder) || !folder.toRealPath().startsWith(tree)) {
      throw new UserException(
          "the patch \"%s\" names %s, which is outside the tree.".formatted(patch.subject(), path));
    }
    if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      Path copy = Files.copy(file, scratch.resolve("copy"), StandardCopyOption.REPLACE_EXISTING);
      Files.move(copy, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private String explain(Patch patch, String output) {
    String file = patch.files().getFirst().path();
    for (String line : output.lines().toList()) {
      Matcher named = FILE.matcher(line);
      Matcher failed = FAILED.matcher(line);
      if (named.lookingAt()) {
        file = named.group(1);
      } else if (failed.lookingAt()) {
        return hunk(patch, file, Integer.parseInt(failed.group(1))) + " does not match";
      } else if (line.startsWith("Reversed (or previously applied)")) {
        return hunk(patch, file, 1) + " is applied already";
      } else if (line.startsWith("can't find file")) {
        return patch.files().stream()
            .map(FileChange::oldPath)
            .filter(Objects::nonNull)
            .filter(path -> output.contains("|--- a/" + path + "\n"))
            .findFirst()
            .map(path -> hunk(patch, path, 1) + " has no such file to change")
            .orElse(line);
      }
    }
    return String.join(" ", output.lines().limit(5).toList());
  }

  private static String hunk(Patch patch, String file, int number) {
    return patch.files().stream()
        .filter(change -> change.path().equals(file) && change.hunks().size() >= number)
        .map(change -> change.hunks().get(number - 1))
        .findFirst()
        .map(hunk -> "hunk %d of %s (%s)".formatted(number, file, header(hunk)))
        .orElse("hunk %d of %s".formatted(number, file));
  }

  private static String header(Hunk hunk) {
    return ("at line " + hunk.oldStart() + " " + hunk.heading().strip()).strip();
  }

  private static UserException refusal(Patch patch, String why) {
    return new PatchRejectedException(patch.subject(), why);
  }
}
