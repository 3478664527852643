package syzdiff.kernel.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A folder of folders, of which the most recently used are kept. Entries come and go by renaming,
 * so one that is there is whole, whenever a process was killed.
 */
public record Shelf(Path folder, int capacity) {

  /** The entry, which now counts as just used. */
  public Optional<Path> use(String key) throws IOException {
    Path entry = folder.resolve(key);
    if (!Files.isDirectory(entry)) {
      return Optional.empty();
    }
    Files.setLastModifiedTime(entry, FileTime.from(Instant.now()));
    return Optional.of(entry);
  }

  /**
   * Moves a finished folder in. If the key is taken, that entry stays and the folder is deleted.
   */
  public Path put(String key, Path finished) throws IOException {
    Files.createDirectories(folder);
    try {
      Files.move(finished, folder.resolve(key), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (!Files.isDirectory(folder.resolve(key))) {
        throw e;
      }
      delete(finished);
    }
    return use(key).orElseThrow();
  }

  /** Most recently used first. */
  public List<Path> entries() throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    record Used(Path entry, long millis) {}
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(Files::isDirectory)
          .map(entry -> new Used(entry, entry.toFile().lastModified()))
          .sorted(Comparator.comparingLong(Used::millis).reversed())
          .map(Used::entry)
          .toList();
    }
  }

  /** The entries that no longer fit. */
  public List<Path> surplus() throws IOException {
    return entries().stream().skip(capacity).toList();
  }

  /** Deletes the surplus by way of {@code bin}, a path on the same file system. */
  public void evict(Path bin) throws IOException {
    for (Path entry : surplus()) {
      discard(entry, bin);
    }
  }

  /** Makes a folder vanish at once, then frees its space. */
  public static void discard(Path entry, Path bin) throws IOException {
    delete(bin);
    // Another process may be evicting the same entry.
    if (entry.toFile().renameTo(bin.toFile())) {
      delete(bin);
    }
  }

  /** Deletes whatever is at a path, without following links. */
  public static void delete(Path path) throws IOException {
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
