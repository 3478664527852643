package syzdiff.kernel.build;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import syzdiff.kernel.build.KernelSource.Revision;
import syzdiff.kernel.build.KernelSource.Tarball;
import syzdiff.kernel.build.KernelSource.Tree;
import syzdiff.kernel.cache.FileDigests;
import syzdiff.kernel.git.GitRepository;
import syzdiff.prog.error.UserException;

/** Identifies and copies each kind of {@link KernelSource}. */
final class Sources {
  private Sources() {}

  /** The bulk of what a build leaves in a tree; mrproper removes the rest from the copy. */
  private static final Pattern NOT_SOURCE =
      Pattern.compile("\\.git|\\.tmp_.*|vmlinux|.*\\.(o|a|ko)|\\..*\\.cmd");

  /** Changes whenever the content does. */
  static String identity(KernelSource source, FileDigests digests) throws IOException {
    return switch (source) {
      case Tarball tarball -> Keys.of(digests.sha256(tarball.path()));
      case Revision revision -> Keys.of(revision.commit().id());
      case Tree tree -> {
        // Reading 1.5 GB for each look-up would be slow; like make, trust sizes and times.
        StringBuilder listing = new StringBuilder(tree.path().toRealPath().toString());
        files(tree.path().toRealPath())
            .forEach((file, stat) ->
                listing
                    .append('\0')
                    .append(file)
                    .append('\0')
                    .append(stat.size())
                    .append(stat.lastModifiedTime()));
        yield Keys.of(listing.toString());
      }
    };
  }

  /** Fills an empty folder with the source, free of build products. */
  static void copy(KernelSource source, Path folder, BuildSandbox sandbox)
      throws IOException, InterruptedException {
    switch (source) {
      case Tarball tarball -> unpack(tarball.path().toRealPath(), folder);
      case Tree tree -> {
        Path root = tree.path().toRealPath();
        for (Path file : files(root).keySet()) {
          Path copy = folder.resolve(file);
          Files.createDirectories(Objects.requireNonNull(copy.getParent()));
          Files.copy(root.resolve(file), copy, NOFOLLOW_LINKS);
        }
      }
      case Revision revision -> {
        try (GitRepository git = GitRepository.open(revision.path())) {
          git.export(revision.commit(), folder);
        }
      }
    }
    if (!Files.exists(folder.resolve("Kconfig")) || !Files.exists(folder.resolve("Makefile"))) {
      throw new UserException(
          source.description() + " is not a kernel's source: its top has no Kconfig and Makefile.");
    }
    if (Files.exists(folder.resolve(".config")) || Files.exists(folder.resolve("include/config"))) {
      List<String> clean = List.of("make", "-C", folder.toString(), "ARCH=x86_64", "mrproper");
      Command.check(sandbox.confine(clean, folder, folder).toArray(String[]::new));
    }
  }

  private static void unpack(Path tarball, Path folder) throws IOException, InterruptedException {
    // Files are dated now (-m): dates from a clock that ran ahead would make every build a full
    // one.
    List<String> tar =
        List.of(
            "tar",
            "-xmf",
            tarball.toString(),
            "-C",
            folder.toString(),
            "--strip-components=1",
            "--no-same-owner",
            "--no-same-permissions");
    Command.Outcome outcome = Command.run(tar, line -> {});
    if (!outcome.succeeded()) {
      throw new UserException(
          "cannot unpack %s: %s"
              .formatted(tarball, outcome.output().lines().findFirst().orElse("")));
    }
  }

  private static SortedMap<Path, BasicFileAttributes> files(Path root) throws IOException {
    SortedMap<Path, BasicFileAttributes> files = new TreeMap<>();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes stat) {
            boolean foreign =
                folder.endsWith(".git")
                    || Files.exists(folder.resolve(KernelBuilder.CACHE_TAG))
                    || Files.isDirectory(folder.resolve("include/config"));
            return foreign && !folder.equals(root)
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes stat) {
            if (!stat.isOther() && !NOT_SOURCE.matcher(file.getFileName().toString()).matches()) {
              files.put(root.relativize(file), stat);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return files;
  }
}
