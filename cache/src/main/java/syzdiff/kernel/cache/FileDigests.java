package syzdiff.kernel.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The SHA-256 of large files, which takes seconds. As in git's index, it is remembered for as long
 * as the file's inode, size and times stay the same.
 */
public final class FileDigests {
  private static final Logger log = LoggerFactory.getLogger(FileDigests.class);

  /** File times are coarse: a file younger than this could change again without a sign. */
  private static final Duration SETTLED = Duration.ofSeconds(2);

  /** Paths share this many notes, so the folder never grows. A clash costs only time. */
  private static final int NOTES = 1024;

  private static final int HEX_DIGITS = 64;

  private final Path folder;
  private final InstantSource clock;

  public FileDigests(Path cacheDir) {
    this(cacheDir, InstantSource.system());
  }

  FileDigests(Path cacheDir, InstantSource clock) {
    this.folder = cacheDir.resolve("digests");
    this.clock = clock;
  }

  /** In hexadecimal. */
  public String sha256(Path file) throws IOException {
    Path real = file.toRealPath();
    Map<String, Object> status =
        new TreeMap<>(Files.readAttributes(real, "unix:dev,ino,size,lastModifiedTime,ctime"));
    String stamp = real + " " + status + "\n";
    Path note = folder.resolve(Integer.toString(Math.floorMod(real.toString().hashCode(), NOTES)));
    String known = read(note);
    if (known.startsWith(stamp) && known.length() == stamp.length() + HEX_DIGITS) {
      return known.substring(stamp.length());
    }
    boolean settled =
        status.get("ctime") instanceof FileTime changed
            && changed.toInstant().plus(SETTLED).isBefore(clock.instant());
    String digest = MoreFiles.asByteSource(real).hash(Hashing.sha256()).toString();
    if (settled) {
      write(note, stamp + digest);
    }
    return digest;
  }

  private static String read(Path note) {
    try {
      return new String(Files.readAllBytes(note), UTF_8);
    } catch (IOException absent) {
      return "";
    }
  }

  private void write(Path note, String text) {
    try {
      Path partial = Files.createTempFile(Files.createDirectories(folder), "", ".part");
      try {
        Files.move(Files.writeString(partial, text), note, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      log.debug("cannot remember a digest in {}", folder, e);
    }
  }
}
