package syzdiff.prog.types;

import java.util.List;

/**
 * The size or offset of another argument.
 *
 * @param path the colon-separated parts as written: it starts at a sibling, {@code parent}, {@code
 *     syscall} or the name of an enclosing type
 */
public record LengthType(IntFormat format, Unit unit, List<String> path) implements NumberType {
  public enum Unit {
    /** {@code len}: elements of an array, bytes of anything else. */
    ELEMENTS,
    BITS,
    BYTES,
    BYTES2,
    BYTES4,
    BYTES8,
    /** {@code offsetof}. */
    OFFSET
  }

  public LengthType {
    path = List.copyOf(path);
  }

  @Override
  public String name() {
    return "len";
  }
}
