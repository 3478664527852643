package syzdiff.kernel.setup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;

/** A bzImage, laid out as the x86 boot protocol says. */
final class BootImage {
  private static final int SECTOR = 0x200;
  private static final int SETUP_SECTORS = 0x1f1;
  private static final int KERNEL_PARAGRAPHS = 0x1f4;
  private static final int MAGIC = 0x202;
  private static final int VERSION_POINTER = 0x20e;
  private static final int PAYLOAD_OFFSET = 0x248;
  private static final int HEADER_END = 0x250;
  private static final Pattern RELEASE = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})");

  /** What CRC-32 gives for data that ends in its own checksum, as the kernel's build writes it. */
  private static final long CRC_OF_WHOLE = 0xffffffffL;

  private final byte[] bytes;
  private final ByteBuffer fields;

  private BootImage(byte[] bytes) {
    this.bytes = bytes;
    fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Empty if the file is no bzImage. */
  static Optional<BootImage> read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      String head = new String(in.readNBytes(HEADER_END), ISO_8859_1);
      if (head.length() < HEADER_END || !head.startsWith("HdrS", MAGIC)) {
        return Optional.empty();
      }
    }
    return Optional.of(new BootImage(Files.readAllBytes(file)));
  }

  /** Such as {@code 6.12.1 (user@host) #3 SMP <date>}. */
  String version() {
    // The header's pointers count from the end of the boot sector.
    int start = Math.min(SECTOR + fields.getChar(VERSION_POINTER), bytes.length);
    int end = start;
    while (end < bytes.length && bytes[end] != 0) {
      end++;
    }
    return new String(bytes, start, end - start, ISO_8859_1);
  }

  /** The banner in vmlinux has the same words, with the compiler's name before the build number. */
  boolean matches(String banner) {
    return Splitter.on(" #").splitToStream(version()).allMatch(banner::contains);
  }

  /** What shows that the file is not as the build wrote it. */
  Optional<String> damage() {
    int setup = (Byte.toUnsignedInt(bytes[SETUP_SECTORS]) + 1) * SECTOR;
    long length = setup + 16 * Integer.toUnsignedLong(fields.getInt(KERNEL_PARAGRAPHS));
    if (bytes.length < length) {
      return Optional.of("it has %d of its %d bytes".formatted(bytes.length, length));
    }
    // Signing appends to the file, and changes bytes that the checksum covers.
    if (bytes.length == length && hasChecksum()) {
      CRC32 crc = new CRC32();
      crc.update(bytes);
      return crc.getValue() == CRC_OF_WHOLE
          ? Optional.empty()
          : Optional.of("its checksum is wrong");
    }
    return payloadDamage(setup + Integer.toUnsignedLong(fields.getInt(PAYLOAD_OFFSET)));
  }

  /** Linux 6.15 dropped it. */
  private boolean hasChecksum() {
    Matcher release = RELEASE.matcher(version());
    return !release.lookingAt()
        || Integer.parseInt(release.group(1)) * 1000 + Integer.parseInt(release.group(2)) < 6015;
  }

  /** A kernel that is compressed with gzip carries that format's own checksum. */
  private Optional<String> payloadDamage(long start) {
    if (start + 2 > bytes.length) {
      return Optional.of("its header points past its end");
    }
    if (fields.getChar((int) start) == GZIPInputStream.GZIP_MAGIC) {
      try (InputStream kernel =
          new GZIPInputStream(new ByteArrayInputStream(bytes, (int) start, bytes.length))) {
        ByteStreams.exhaust(kernel);
      } catch (IOException e) {
        return Optional.of("the kernel in it does not unpack (" + e.getMessage() + ")");
      }
    }
    return Optional.empty();
  }
}
