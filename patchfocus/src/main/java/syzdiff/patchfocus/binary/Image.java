package syzdiff.patchfocus.binary;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.error.UserException;

/** The sections of an x86-64 ELF file, mapped into memory and addressed as linked. */
public final class Image {
  private static final int MAGIC = 0x464c457f;
  private static final int MACHINE_X86_64 = 62;
  private static final int HEADER_SIZE = 64;
  private static final int TYPE_NO_BITS = 8;
  private static final int COMPRESSION_ZLIB = 1;
  private static final int COMPRESSION_HEADER_SIZE = 24;

  private final Path path;
  private final List<Section> sections;
  private final Section[] loaded;
  private final Map<String, Long> offsets;
  private final FileTime modified;
  private final Map<String, ByteBuffer> inflated = new ConcurrentHashMap<>();

  private Image(Path path, List<Section> sections, Map<String, Long> offsets) throws IOException {
    this.path = path;
    this.offsets = offsets;
    modified = Files.getLastModifiedTime(path);
    this.sections = List.copyOf(sections);
    // Per-CPU variables are linked at zero, where they would pass for small numbers.
    loaded =
        sections.stream().filter(s -> s.isLoaded() && s.address() != 0).toArray(Section[]::new);
  }

  static Image open(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      ByteBuffer header = map(file, 0, Math.min(HEADER_SIZE, file.size()));
      if (header.limit() < HEADER_SIZE
          || header.getInt(0) != MAGIC
          || header.getShort(18) != MACHINE_X86_64) {
        throw new UserException(
            path + " is not an x86-64 ELF file. It must be the uncompressed vmlinux of the build.");
      }
      ByteBuffer table = map(file, header.getLong(40), (long) HEADER_SIZE * header.getChar(60));
      ByteBuffer names = contents(file, table, HEADER_SIZE * header.getChar(62));
      List<Section> sections = new ArrayList<>();
      Map<String, Long> offsets = new HashMap<>();
      for (int at = 0; at < table.limit(); at += HEADER_SIZE) {
        sections.add(
            new Section(
                string(names, table.getInt(at), Integer.MAX_VALUE),
                table.getLong(at + 16),
                table.getLong(at + 32),
                table.getLong(at + 8),
                contents(file, table, at)));
        offsets.putIfAbsent(sections.getLast().name(), table.getLong(at + 24));
      }
      return new Image(path, sections, offsets);
    }
  }

  /** This image with the sections of others after its own. A name still means its own section. */
  Image plus(List<Image> others) throws IOException {
    List<Section> all = new ArrayList<>(sections);
    others.forEach(other -> other.sections.stream().filter(Section::isLoaded).forEach(all::add));
    return others.isEmpty() ? this : new Image(path, all, offsets);
  }

  public List<Section> sections() {
    return sections;
  }

  Optional<Section> section(String name) {
    return sections.stream().filter(section -> section.name().equals(name)).findFirst();
  }

  /**
   * A section's bytes, inflated if need be; empty if there is no such section. They have a mapping
   * of their own, whose pages leave the process when they are collected.
   */
  ByteBuffer bytesOf(String name) {
    return section(name)
        .map(section ->
            section.isCompressed()
                ? inflated.computeIfAbsent(name, unused -> inflate(section.bytes()))
                : mapAgain(section))
        .orElse(ByteBuffer.allocate(0));
  }

  /** The first mapping serves if the file has been replaced, or this thread is interrupted. */
  private ByteBuffer mapAgain(Section section) {
    try (FileChannel file = FileChannel.open(path)) {
      return Files.getLastModifiedTime(path).equals(modified)
          ? map(file, offsets.getOrDefault(section.name(), 0L), section.bytes().limit())
          : section.bytes();
    } catch (IOException e) {
      return section.bytes();
    }
  }

  public @Nullable Section sectionAt(long address) {
    for (Section section : loaded) {
      if (section.contains(address)) {
        return section;
      }
    }
    return null;
  }

  /** Up to {@code size} bytes from an address; fewer where the file holds fewer. */
  public ByteBuffer read(long address, long size) {
    Section section = sectionAt(address);
    if (section == null || section.bytes().limit() == 0) {
      return ByteBuffer.allocate(0);
    }
    int offset = (int) (address - section.address());
    int length = Math.clamp(size, 0, section.bytes().limit() - offset);
    return section.bytes().slice(offset, length).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The bytes up to the next zero, at most {@code limit} of them, as Latin-1. */
  public String stringAt(long address, int limit) {
    return string(read(address, limit), 0, limit);
  }

  static String string(ByteBuffer bytes, int start, int limit) {
    int end = start;
    while (end < bytes.limit() && end - start < limit && bytes.get(end) != 0) {
      end++;
    }
    byte[] text = new byte[end - start];
    bytes.get(start, text);
    return new String(text, StandardCharsets.ISO_8859_1);
  }

  private ByteBuffer inflate(ByteBuffer compressed) {
    if (compressed.getInt(0) != COMPRESSION_ZLIB) {
      throw new UserException(
          path
              + " has debug information compressed with zstd. Build it with"
              + " CONFIG_DEBUG_INFO_COMPRESSED_NONE, or run objcopy --decompress-debug-sections.");
    }
    byte[] data = new byte[compressed.limit() - COMPRESSION_HEADER_SIZE];
    compressed.get(COMPRESSION_HEADER_SIZE, data);
    try (InflaterInputStream in = new InflaterInputStream(new ByteArrayInputStream(data))) {
      return ByteBuffer.wrap(in.readNBytes(Math.toIntExact(compressed.getLong(8))))
          .order(ByteOrder.LITTLE_ENDIAN);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ByteBuffer contents(FileChannel file, ByteBuffer table, int at)
      throws IOException {
    boolean stored = table.getInt(at + 4) != TYPE_NO_BITS;
    return stored ? map(file, table.getLong(at + 24), table.getLong(at + 32)) : map(file, 0, 0);
  }

  private static ByteBuffer map(FileChannel file, long offset, long size) throws IOException {
    if (offset + size > file.size()) {
      throw new IOException("the file is cut short");
    }
    return file.map(FileChannel.MapMode.READ_ONLY, offset, size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
