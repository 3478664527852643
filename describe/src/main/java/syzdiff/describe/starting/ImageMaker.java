package syzdiff.describe.starting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.DeflaterOutputStream;

/** Makes small disk images with the host's mkfs tools, and keeps them in a folder. */
final class ImageMaker {
  /** Each takes a fraction of a second on an idle machine. */
  private static final Duration TIME_LIMIT = Duration.ofMinutes(1);

  private final Path folder;
  private final String script;

  ImageMaker(Path folder, String script) {
    this.folder = folder;
    this.script = script;
  }

  /**
   * The image as a zlib stream.
   *
   * @throws IOException with the tool's last words if it is missing or fails
   */
  byte[] image(String name) throws IOException, InterruptedException {
    String version = Hashing.sha256().hashString(script, UTF_8).toString().substring(0, 12);
    Path kept = folder.resolve(name + "-" + version + ".zlib");
    if (!Files.exists(kept)) {
      Path scratch = Files.createTempDirectory(Files.createDirectories(folder), "making");
      try {
        run(name, scratch);
        Path packed = scratch.resolve("packed");
        try (var out = new DeflaterOutputStream(Files.newOutputStream(packed))) {
          Files.copy(scratch.resolve("image"), out);
        }
        Files.move(packed, kept, ATOMIC_MOVE);
      } finally {
        MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
    return Files.readAllBytes(kept);
  }

  private void run(String name, Path scratch) throws IOException, InterruptedException {
    Path log = scratch.resolve("log");
    Process shell =
        new ProcessBuilder("sh", "-c", script, "make-image", name)
            .directory(scratch.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      if (!shell.waitFor(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IOException("its tool did not end within " + TIME_LIMIT.toSeconds() + " s");
      }
    } finally {
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
      shell.destroyForcibly();
    }
    if (shell.exitValue() != 0) {
      List<String> lines = new String(Files.readAllBytes(log), UTF_8).strip().lines().toList();
      throw new IOException(lines.isEmpty() ? "status " + shell.exitValue() : lines.getLast());
    }
  }
}
