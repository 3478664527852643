package syzdiff.prog.types;

import java.util.List;
import java.util.Locale;

/**
 * Bytes: {@code array[int8]}, {@code void}, strings, file names, machine code or a disk image.
 *
 * @param values the valid contents, one char for each byte, with terminator and padding; for a
 *     glob, the paths that it stands for; empty when anything goes
 * @param detail the name of a string's flags, a glob's pattern or the kind of machine code
 * @param terminated whether made-up strings and file names end with a zero byte
 */
public record BufferType(
    Kind kind, long minSize, long maxSize, List<String> values, String detail, boolean terminated)
    implements Type {
  public static final BufferType VOID = blob(0, 0);

  public enum Kind {
    BLOB,
    STRING,
    FILENAME,
    GLOB,
    TEXT,
    /** Arguments of this kind hold the zlib stream, not the image. */
    COMPRESSED_IMAGE
  }

  public BufferType {
    values = List.copyOf(values);
  }

  public static BufferType blob(long minSize, long maxSize) {
    return new BufferType(Kind.BLOB, minSize, maxSize, List.of(), "", false);
  }

  @Override
  public String name() {
    return maxSize == 0 ? "void" : kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public long size() {
    return minSize == maxSize ? minSize : VARIABLE;
  }

  @Override
  public long alignment() {
    return 1;
  }
}
