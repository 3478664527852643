package syzdiff.executor.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import syzdiff.prog.api.Internal;

/** The guest's whole root file system: an uncompressed cpio archive with the agent as /init. */
public final class Initramfs {
  private static final int DIRECTORY = 0040755;
  private static final int EXECUTABLE = 0100755;
  private static final int PLAIN_FILE = 0100444;
  private static final int CHARACTER_DEVICE = 0020600;
  private static final byte[] EMPTY = {};

  private final ByteArrayOutputStream archive = new ByteArrayOutputStream();
  private int inode;

  private Initramfs() {}

  /** The same agent always gives the same bytes, so the file can be part of a cache key. */
  public static void write(Path file) throws IOException {
    Initramfs image = skeleton();
    // Process 1 of a container is no guest. The agent looks for this file to tell them apart.
    image.add("syz-diff-guest", PLAIN_FILE, 0, 0, EMPTY);
    image.add("init", EXECUTABLE, 0, 0, Agent.binary());
    image.finish(file);
  }

  /**
   * Writes one with no agent.
   *
   * @param executables by their paths, each at the top or directly in {@code bin} or {@code root}
   */
  @Internal
  public static void write(Path file, Map<String, byte[]> executables) throws IOException {
    Initramfs image = skeleton();
    for (String directory : List.of("bin", "root")) {
      image.add(directory, DIRECTORY, 0, 0, EMPTY);
    }
    executables.forEach((name, content) -> image.add(name, EXECUTABLE, 0, 0, content));
    image.finish(file);
  }

  /** Writes an archive with one folder of files. The kernel unpacks it if it follows another. */
  @Internal
  public static void writeFolder(Path file, String folder, Map<String, byte[]> files)
      throws IOException {
    var image = new Initramfs();
    image.add(folder, DIRECTORY, 0, 0, EMPTY);
    files.forEach((name, content) -> image.add(folder + "/" + name, PLAIN_FILE, 0, 0, content));
    image.finish(file);
  }

  private static Initramfs skeleton() {
    var image = new Initramfs();
    for (String directory : List.of("dev", "proc", "sys", "tmp")) {
      image.add(directory, DIRECTORY, 0, 0, EMPTY);
    }
    image.add("dev/console", CHARACTER_DEVICE, 5, 1, EMPTY);
    return image;
  }

  private void finish(Path file) throws IOException {
    add("TRAILER!!!", 0, 0, 0, EMPTY);
    Files.write(file, archive.toByteArray());
  }

  /** Appends an entry in the "newc" format, owned by root and dated 1970. */
  private void add(String name, int mode, int major, int minor, byte[] data) {
    int[] fields = {
      ++inode, mode, 0, 0, 1, 0, data.length, 0, 0, major, minor, name.getBytes(UTF_8).length + 1, 0
    };
    var header = new StringBuilder("070701");
    for (int field : fields) {
      header.append(HexFormat.of().toHexDigits(field));
    }
    appendPadded((header + name + '\0').getBytes(UTF_8));
    appendPadded(data);
  }

  private void appendPadded(byte[] bytes) {
    archive.writeBytes(bytes);
    archive.writeBytes(new byte[-archive.size() & 3]);
  }
}
