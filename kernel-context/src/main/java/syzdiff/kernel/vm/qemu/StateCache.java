package syzdiff.kernel.vm.qemu;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The saved state of one kind of guest, kept between runs. Entries appear by atomic rename, so runs
 * may share the directory. A cache that cannot be written costs only time.
 */
final class StateCache {
  private static final Logger log = LoggerFactory.getLogger(StateCache.class);

  /** Room for about ten small kernels. The most recently used states stay. */
  static final long MAX_BYTES = 2L << 30;

  private final Path directory;
  private final Path state;
  private final Path facts;
  private volatile boolean trusted;

  /**
   * @param key stands for everything that the state depends on
   * @param cold whether to disregard what earlier runs left
   */
  StateCache(Path directory, String key, boolean cold) {
    this.directory = directory;
    this.state = directory.resolve(key + ".qcow2");
    this.facts = directory.resolve(key + ".json");
    this.trusted = !cold;
  }

  Path factsFile() {
    return facts;
  }

  boolean available() {
    return trusted && Files.exists(state);
  }

  void copyTo(Path file) throws IOException {
    Files.copy(state, file);
    if (!state.toFile().setLastModified(System.currentTimeMillis())) {
      log.debug("cannot mark {} as used", state);
    }
  }

  /** Stops offering a state that did not work, until another is published. */
  void distrust() {
    trusted = false;
  }

  /** Keeps a copy of the given qcow2 file, and returns whether that worked. */
  boolean publish(FileChannel source) {
    Path partial = Path.of(state + "." + UUID.randomUUID() + ".part");
    try {
      Files.createDirectories(directory);
      try (FileChannel copy =
          FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        long done = 0;
        while (done < source.size()) {
          done += source.transferTo(done, source.size() - done, copy);
        }
      }
      Files.deleteIfExists(facts);
      Files.move(partial, state, StandardCopyOption.ATOMIC_MOVE);
      trusted = true;
      trim(MAX_BYTES);
      return true;
    } catch (IOException e) {
      log.debug("cannot keep the VM's state in {}", directory, e);
      partial.toFile().delete();
      return false;
    }
  }

  /** Deletes the oldest files beyond the limit, and copies that a killed run left unfinished. */
  void trim(long limit) throws IOException {
    record Entry(File file, long size, long modified) {}
    List<Entry> newestFirst;
    try (Stream<Path> files = Files.list(directory)) {
      newestFirst =
          files
              .map(Path::toFile)
              .map(file -> new Entry(file, file.length(), file.lastModified()))
              .sorted(Comparator.comparingLong(Entry::modified).reversed())
              .toList();
    }
    long abandoned = System.currentTimeMillis() - Duration.ofMinutes(10).toMillis();
    long total = 0;
    for (Entry entry : newestFirst) {
      total += entry.size();
      Path path = entry.file().toPath();
      boolean partial = path.toString().endsWith(".part");
      if (partial ? entry.modified() < abandoned : total > limit && !path.equals(state)) {
        Files.deleteIfExists(path);
      }
    }
  }
}
