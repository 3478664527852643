package syzdiff.kernel.build;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.kernel.cache.Shelf;

/**
 * Makes the work tree equal to another tree. A file that differs is written anew, so that make sees
 * it as changed, and all others keep their dates. It relies on no record of earlier runs, so it
 * also repairs whatever a killed one left.
 */
final class TreeSync {
  private final Path root;
  private final FileTime since;
  private final List<String> changed = new ArrayList<>();

  private TreeSync(Path root, FileTime since) {
    this.root = root;
    this.since = since;
  }

  /** Returns the paths that it wrote or deleted, and the files that were written since a time. */
  static List<String> sync(Path wanted, Path work, FileTime since) throws IOException {
    TreeSync sync = new TreeSync(work, since);
    sync.folder(wanted, work);
    return sync.changed;
  }

  private void folder(Path wanted, Path work) throws IOException {
    Files.createDirectories(work);
    Set<Path> present = names(work);
    for (Path name : names(wanted)) {
      Path from = wanted.resolve(name);
      Path to = work.resolve(name);
      PosixFileAttributes stat = stat(from);
      PosixFileAttributes found = present.remove(name) ? stat(to) : null;
      if (found == null || !isCurrent(from, stat, to, found)) {
        Shelf.delete(to);
        Files.copy(from, to, NOFOLLOW_LINKS);
        note(to);
      } else if (!found.isDirectory() && found.lastModifiedTime().compareTo(since) >= 0) {
        note(to);
      }
      if (stat.isDirectory()) {
        folder(from, to);
      }
    }
    for (Path stale : present) {
      Shelf.delete(work.resolve(stale));
      note(work.resolve(stale));
    }
  }

  private void note(Path file) {
    changed.add(root.relativize(file).toString());
  }

  private static boolean isCurrent(
      Path from, PosixFileAttributes wanted, Path to, PosixFileAttributes found)
      throws IOException {
    if (wanted.isDirectory()) {
      return found.isDirectory();
    }
    if (wanted.isSymbolicLink()) {
      return found.isSymbolicLink()
          && Files.readSymbolicLink(from).equals(Files.readSymbolicLink(to));
    }
    return wanted.fileKey().equals(found.fileKey())
        || (found.isRegularFile()
            && wanted.size() == found.size()
            && wanted.permissions().equals(found.permissions())
            && Files.mismatch(from, to) < 0);
  }

  private static PosixFileAttributes stat(Path path) throws IOException {
    return Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
  }

  private static Set<Path> names(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(Path::getFileName).collect(Collectors.toCollection(HashSet::new));
    }
  }
}
