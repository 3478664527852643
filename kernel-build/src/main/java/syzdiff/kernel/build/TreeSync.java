package syzdiff.kernel.build;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.HashSet;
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
  private TreeSync() {}

  /** Returns how many files it wrote. */
  static int sync(Path wanted, Path work) throws IOException {
    Files.createDirectories(work);
    Set<Path> present = names(work);
    int written = 0;
    for (Path name : names(wanted)) {
      Path from = wanted.resolve(name);
      Path to = work.resolve(name);
      PosixFileAttributes stat = stat(from);
      boolean current = present.remove(name) && isCurrent(from, stat, to);
      if (!current) {
        Shelf.delete(to);
      }
      if (stat.isDirectory()) {
        written += sync(from, to);
      } else if (!current) {
        Files.copy(from, to, NOFOLLOW_LINKS);
        written++;
      }
    }
    for (Path stale : present) {
      Shelf.delete(work.resolve(stale));
    }
    return written;
  }

  private static boolean isCurrent(Path from, PosixFileAttributes wanted, Path to)
      throws IOException {
    PosixFileAttributes found = stat(to);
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
