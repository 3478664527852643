package syzdiff.kernel.vm;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A private temporary directory. It lasts only until a child process has opened what is in it, so
 * even a killed run seldom leaves one behind, and {@link #sweep} removes those.
 */
public final class Scratch implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Scratch.class);
  private static final Pattern NAME = Pattern.compile("syz-diff-vm-(\\d{1,10})-\\d+");

  /** The path of a Unix socket has room for 107 bytes, of which our own names take about 50. */
  private static final int MAX_ROOT_LENGTH = 50;

  private final Path directory;

  public Scratch() throws IOException {
    directory =
        Files.createTempDirectory(root(), "syz-diff-vm-" + ProcessHandle.current().pid() + "-");
  }

  public Path resolve(String name) {
    return directory.resolve(name);
  }

  @Override
  public void close() {
    delete(directory);
  }

  /** Removes the directories of processes that no longer exist. */
  public static void sweep() {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(root(), "syz-diff-vm-*")) {
      for (Path entry : entries) {
        Matcher name = NAME.matcher(entry.getFileName().toString());
        if (name.matches() && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
          delete(entry);
        }
      }
    } catch (IOException e) {
      log.debug("cannot look for stale temporary files", e);
    }
  }

  private static Path root() {
    String root = System.getProperty("java.io.tmpdir");
    return Path.of(root.length() > MAX_ROOT_LENGTH || root.contains(",") ? "/tmp" : root);
  }

  private static void delete(Path directory) {
    try {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      log.debug("cannot remove {}", directory, e);
    }
  }
}
