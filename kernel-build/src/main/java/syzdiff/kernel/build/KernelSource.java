package syzdiff.kernel.build;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.git.GitRepository;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

/** Where a kernel's source comes from. It is only read; builds work on a copy. */
public sealed interface KernelSource {
  Path path();

  /** For people: which source this is. */
  String description();

  /** An archive with one folder at its top, compressed in any way that tar knows. */
  record Tarball(Path path) implements KernelSource {
    @Override
    public String description() {
      return path.toString();
    }
  }

  /** A folder's files as they are now. */
  record Tree(Path path) implements KernelSource {
    @Override
    public String description() {
      return "the files in " + path;
    }
  }

  /** A commit of a repository. */
  record Revision(Path path, GitRepository.Commit commit) implements KernelSource {
    @Override
    public String description() {
      return "commit %.12s (\"%s\") of %s".formatted(commit.id(), commit.subject(), path);
    }
  }

  /** Linux 6.12: Debian's package, or else the release that {@code make deps} has downloaded. */
  static KernelSource debian() {
    Path packaged = Path.of("/usr/src/linux-source-6.12.tar.xz");
    Path downloaded = Caches.root().resolve("sources/linux-6.12.tar.xz");
    return Stream.of(packaged, downloaded)
        .filter(Files::isRegularFile)
        .findFirst()
        .map(Tarball::new)
        .orElseThrow(() ->
            new UserException(
                "%s is missing. Install the Debian package linux-source-6.12, save a tarball of Linux 6.12 as %s, or pass -src."
                    .formatted(packaged, downloaded)));
  }

  /** A tarball or a tree, whichever the path is. */
  static KernelSource at(Path path) {
    if (Files.isRegularFile(path)) {
      return new Tarball(path);
    }
    if (!Files.isRegularFile(path.resolve("Kconfig"))) {
      throw new UserException(
          path + " is neither a kernel tree nor a tarball. Pass the folder with the top Kconfig.");
    }
    return new Tree(path);
  }

  /**
   * What a series applies to. In a repository that is its {@code base-commit:}, or else HEAD; a
   * tarball or a plain tree is taken as it is.
   */
  static KernelSource baseOf(Series series, Path path) {
    if (!GitRepository.isAt(path)) {
      return at(path);
    }
    try (GitRepository git = GitRepository.open(path)) {
      String base = series.baseCommit().orElse(null);
      if (base != null && git.find(base).isEmpty()) {
        throw new UserException(
            "the series has base-commit: %s, which %s lacks. Fetch the tree that it was made on."
                .formatted(base, path));
      }
      return new Revision(path, git.commit(base == null ? "HEAD" : base));
    }
  }

  static KernelSource revision(Path repository, String revision) {
    try (GitRepository git = GitRepository.open(repository)) {
      return new Revision(repository, git.commit(revision));
    }
  }
}
