package syzdiff.cluster.tree;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.kernel.git.GitRepository;
import syzdiff.kernel.vm.Executables;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * A repository, and the trees that are fetched into it. It gains objects, and refs under {@code
 * refs/syz-diff/}; its branches, its index and its files stay as they are.
 */
@Internal
public final class KernelClone {
  private final GitProgram git;
  private final List<RemoteTree> trees;

  public KernelClone(Path repository, List<RemoteTree> trees) {
    if (!GitRepository.isAt(repository)) {
      throw new UserException(
          "-src %s is no git repository, so no base can be found in it or fetched into it"
              .formatted(repository));
    }
    if (Executables.find("git").isEmpty()) {
      throw new UserException("finding and fetching bases needs the program git on PATH");
    }
    this.git = new GitProgram(repository, Map.of());
    this.trees = List.copyOf(trees);
  }

  GitProgram git() {
    return git;
  }

  List<RemoteTree> trees() {
    return trees;
  }

  /** Brings every tree up to date. */
  public synchronized void fetch() throws IOException, InterruptedException {
    for (RemoteTree tree : trees) {
      GitProgram.Exit exit = fetch(tree, tree.branch(), tree.ref());
      if (exit.status() != 0) {
        throw new UserException(
            "cannot fetch the tree %s: %s".formatted(tree.name(), exit.complaint()));
      }
    }
  }

  private GitProgram.Exit fetch(RemoteTree tree, String source, String ref)
      throws IOException, InterruptedException {
    return git.run("fetch", "--quiet", "--no-tags", "--", tree.remote(), "+" + source + ":" + ref);
  }

  /** The full id of a commit that is here. */
  Optional<String> find(String revision) throws IOException, InterruptedException {
    GitProgram.Exit exit = git.run("rev-parse", "--verify", "--quiet", revision + "^{commit}");
    return exit.status() == 0 ? Optional.of(exit.output().strip()) : Optional.empty();
  }

  /**
   * Returns the full id of a commit, and fetches it if need be. It may be on no branch, since trees
   * such as linux-next are rebased. Empty if no tree gives it.
   *
   * @param id hex digits
   */
  public synchronized Optional<String> obtain(String id) throws IOException, InterruptedException {
    Optional<String> found = find(id);
    for (RemoteTree tree : trees) {
      if (found.isEmpty()) {
        // Not every server gives a commit by its id, and none does by an abbreviated one.
        fetch(tree, tree.branch(), tree.ref());
        found = find(id);
      }
      if (found.isEmpty() && fetch(tree, id, baseRef(id)).status() == 0) {
        found = find(id);
      }
    }
    return found;
  }

  /** Keeps a commit for the workers, even if its tree drops it. */
  void keep(String commit) throws IOException, InterruptedException {
    git.check("update-ref", baseRef(commit), commit);
  }

  private static String baseRef(String commit) {
    return "refs/syz-diff/bases/commit-" + commit;
  }
}
