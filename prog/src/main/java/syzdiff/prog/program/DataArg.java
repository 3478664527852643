package syzdiff.prog.program;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;

/**
 * A buffer.
 *
 * @param data never changed once here; empty for an output buffer, which has only a size
 */
public record DataArg(BufferType type, Direction direction, byte[] data, long size) implements Arg {
  public static DataArg of(BufferType type, Direction direction, byte[] data) {
    return direction == Direction.OUT
        ? output(type, data.length)
        : new DataArg(type, direction, data, data.length);
  }

  /** A buffer with one byte for each char of {@code text}. */
  public static DataArg of(BufferType type, Direction direction, String text) {
    return of(type, direction, text.getBytes(ISO_8859_1));
  }

  public static DataArg output(BufferType type, long size) {
    return new DataArg(type, Direction.OUT, new byte[0], size);
  }

  public DataArg withData(byte[] newData) {
    return of(type, direction, newData);
  }

  /** Cut, or padded with zeros. */
  public DataArg resized(long newSize) {
    return direction == Direction.OUT
        ? output(type, newSize)
        : withData(Arrays.copyOf(data, Math.toIntExact(newSize)));
  }

  /** The bytes before the first zero, one char for each. */
  public String text() {
    int end = 0;
    while (end < data.length && data[end] != 0) {
      end++;
    }
    return new String(data, 0, end, ISO_8859_1);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DataArg that
        && size == that.size
        && direction == that.direction
        && type.equals(that.type)
        && Arrays.equals(data, that.data);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(data) + Long.hashCode(size);
  }

  @Override
  public String toString() {
    return "DataArg[" + direction + " " + HexFormat.of().formatHex(data) + "/" + size + "]";
  }
}
