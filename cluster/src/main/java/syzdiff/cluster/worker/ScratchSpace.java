package syzdiff.cluster.worker;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.LoggerFactory;

/**
 * A worker's own folder for work in progress. It takes the first one that no live worker has
 * locked, and so clears away what a killed one left.
 */
final class ScratchSpace implements Closeable {
  private final FileChannel lock;
  private final Path root;

  /** A folder that is deleted when it is closed. */
  record Folder(Path path) implements AutoCloseable {
    @Override
    public void close() {
      try {
        delete(path);
      } catch (IOException e) {
        LoggerFactory.getLogger(ScratchSpace.class)
            .warn("cannot remove {}: {}", path, e.toString());
      }
    }
  }

  private ScratchSpace(FileChannel lock, Path root) {
    this.lock = lock;
    this.root = root;
  }

  static ScratchSpace claim(Path parent) throws IOException {
    Files.createDirectories(parent);
    for (int number = 1; ; number++) {
      FileChannel lock =
          FileChannel.open(
              parent.resolve(number + ".lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
      if (lock.tryLock() != null) {
        Path root = parent.resolve(Integer.toString(number));
        delete(root);
        return new ScratchSpace(lock, root);
      }
      lock.close();
    }
  }

  Folder folder(String jobId) throws IOException {
    return new Folder(Files.createTempDirectory(Files.createDirectories(root), jobId + "-"));
  }

  private static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
