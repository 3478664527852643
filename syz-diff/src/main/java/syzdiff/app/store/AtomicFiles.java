package syzdiff.app.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** Writes that leave either the old content or the new, whenever the process or the host dies. */
public final class AtomicFiles {
  private static final String TEMPORARY_PREFIX = ".syz-diff-";
  private static final String TEMPORARY_SUFFIX = ".tmp";

  private AtomicFiles() {}

  public static void write(Path file, String text) throws IOException {
    write(file, text.getBytes(UTF_8));
  }

  /**
   * Replaces a file, making its folder if need be. An interrupt does not abort it.
   *
   * @throws IOException with a message fit for the user; the old content is then intact
   */
  public static void write(Path file, byte[] content) throws IOException {
    Path folder = file.toAbsolutePath().resolveSibling(".").normalize();
    Path temporary = folder.resolve(TEMPORARY_PREFIX + UUID.randomUUID() + TEMPORARY_SUFFIX);
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
        sync(folder.resolve(".."));
      }
      // Not a channel: an interrupt would close that, and a run that is ending still saves.
      try (var out = new RandomAccessFile(Files.createFile(temporary).toFile(), "rw")) {
        out.write(content);
        out.getFD().sync();
      }
      Files.move(temporary, file, ATOMIC_MOVE);
      sync(folder);
    } catch (IOException e) {
      try {
        Files.deleteIfExists(temporary);
      } catch (IOException cleanUp) {
        e.addSuppressed(cleanUp);
      }
      throw new IOException("cannot write " + file + ": " + explain(e), e);
    }
  }

  /** Makes the creation, renaming or removal of a folder's entries durable. */
  static void sync(Path folder) throws IOException {
    boolean interrupted = Thread.interrupted();
    try (FileChannel channel = FileChannel.open(folder, READ)) {
      channel.force(true);
    } catch (ClosedByInterruptException e) {
      sync(folder);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Removes what a killed writer left directly in a folder. */
  static void removeLeftovers(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.toList()) {
        String name = entry.getFileName().toString();
        if (name.startsWith(TEMPORARY_PREFIX) && name.endsWith(TEMPORARY_SUFFIX)) {
          Files.deleteIfExists(entry);
        }
      }
    }
  }

  /** The cause of a failure and, for the usual ones, the fix. */
  static String explain(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied; choose a workdir that you can write";
    }
    String cause =
        e instanceof FileSystemException failure && failure.getReason() != null
            ? failure.getReason()
            : e instanceof FileSystemException || e.getMessage() == null
                ? e.toString()
                : e.getMessage();
    return cause.contains("No space left") || cause.contains("quota")
        ? "the disk is full; free some space, or choose another workdir"
        : cause;
  }
}
