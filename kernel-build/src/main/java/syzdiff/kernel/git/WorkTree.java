package syzdiff.kernel.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import syzdiff.prog.error.UserException;

/** The changes in a work tree that are not committed, staged or not. */
final class WorkTree {
  static final String SUBJECT = "Uncommitted changes";

  /** What a build can need. A reproducer in a workdir inside the tree is no part of the kernel. */
  private static final Pattern BUILT =
      Pattern.compile(
          "(?!.*/crashes/[0-9a-f]{40}/).*/([^/]*\\.(c|h|S|rs)|(Kconfig|Makefile|Kbuild)(\\.(?!orig|rej)\\w+)?)");

  private final GitCommand git;
  private final List<String> untracked;

  WorkTree(GitCommand git) {
    this.git = git;
    Set<String> folders = Set.copyOf(names(git.check("ls-tree", "-dz", "--name-only", "HEAD")));
    untracked =
        names(git.check("ls-files", "-z", "--others", "--exclude-standard")).stream()
            .filter(BUILT.asMatchPredicate())
            .filter(path -> folders.contains(path.substring(0, path.indexOf('/'))))
            .toList();
    if (git.check("ls-files", "--unmerged").bytes().length > 0) {
      throw new UserException(
          git.folder() + " has unresolved conflicts. Resolve them, and git add the files.");
    }
  }

  private static List<String> names(GitCommand.Output output) {
    return Splitter.on('\0').omitEmptyStrings().splitToList(new String(output.bytes(), UTF_8));
  }

  /** New source files that git was not told of. Without them, the rest might not build. */
  List<String> untracked() {
    return untracked;
  }

  /** The diff from HEAD to the files as they are now; empty if there is no change. */
  byte[] diff() {
    ByteArrayOutputStream diff = new ByteArrayOutputStream();
    diff.writeBytes(
        git.check("diff-index", "-p", "-M", "--ignore-submodules", "HEAD", "--").bytes());
    for (String path : untracked) {
      GitCommand.Output added =
          git.run(
              "diff",
              "--no-index",
              "--no-ext-diff",
              "--no-textconv",
              "--no-color",
              "--src-prefix=a/",
              "--dst-prefix=b/",
              "--",
              "/dev/null",
              path);
      // 1 says that the two differ.
      if (added.status() != 1) {
        throw git.failure(added);
      }
      diff.writeBytes(added.bytes());
    }
    return diff.toByteArray();
  }
}
