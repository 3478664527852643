package syzdiff.kernel.setup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the header of a bzImage. */
final class BootImage {
  private static final int MAGIC_OFFSET = 0x202;
  private static final int VERSION_POINTER = 0x20e;

  /** The header's pointers count from the end of the boot sector. */
  private static final int SETUP_START = 0x200;

  private BootImage() {}

  /** Such as {@code 6.12.1 (user@host) #3 SMP <date>}. Empty if the file is no bzImage. */
  static Optional<String> version(Path image) throws IOException {
    String head;
    try (InputStream in = Files.newInputStream(image)) {
      head = new String(in.readNBytes(1 << 16), ISO_8859_1);
    }
    if (!head.startsWith("HdrS", MAGIC_OFFSET) || head.length() < VERSION_POINTER + 2) {
      return Optional.empty();
    }
    int start =
        SETUP_START + head.charAt(VERSION_POINTER) + (head.charAt(VERSION_POINTER + 1) << 8);
    int end = head.indexOf('\0', start);
    return Optional.of(end < 0 ? "" : head.substring(start, end));
  }

  /** The banner in vmlinux has the same words, with the compiler's name before the build number. */
  static boolean matches(String version, String banner) {
    return Splitter.on(" #").splitToStream(version).allMatch(banner::contains);
  }
}
