package syzdiff.selftests.seeds;

import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Type;
import syzdiff.selftests.record.CapturedMemory;

/** How large a recorded value is at most, as far as a length beside or around it tells. */
record Extent(long bytes, long elements) {
  static final long UNKNOWN = -1;
  static final Extent OPEN = new Extent(UNKNOWN, UNKNOWN);

  /** Lengths are cut to this, since a test may pass any number. */
  static final int MAX_BYTES = 1 << 16;

  static Extent ofBytes(long bytes) {
    return new Extent(Math.clamp(bytes, 0, MAX_BYTES), UNKNOWN);
  }

  boolean hasBytes() {
    return bytes != UNKNOWN;
  }

  /** What is left behind so many bytes. */
  Extent after(long offset) {
    return hasBytes() ? ofBytes(bytes - offset) : OPEN;
  }

  /**
   * What a field's neighbours say of it.
   *
   * @param values the recorded values of the first fields, with null for those that are no scalars
   */
  static Extent of(
      Field target, List<Field> fields, List<@Nullable Long> values, CapturedMemory memory) {
    Type measured =
        target.type() instanceof PointerType pointer ? pointer.element() : target.type();
    for (int i = 0; i < values.size(); i++) {
      Long value = values.get(i);
      Type type = fields.get(i).type();
      Type held = type instanceof PointerType pointer ? pointer.element() : type;
      if (value != null
          && held instanceof LengthType length
          && length.path().equals(List.of(target.name()))) {
        long count =
            type instanceof PointerType ? memory.number(value, (int) length.size()) : value;
        return of(length, length.format().truncate(count), measured);
      }
    }
    return OPEN;
  }

  private static Extent of(LengthType length, long recorded, Type measured) {
    long count = recorded < 0 ? MAX_BYTES : Math.min(recorded, MAX_BYTES);
    return switch (length.unit()) {
      case ELEMENTS ->
          measured instanceof ArrayType array
              ? new Extent(
                  array.element().isVariable()
                      ? UNKNOWN
                      : Math.min(count * array.element().size(), MAX_BYTES),
                  count)
              : ofBytes(count);
      case BITS -> ofBytes(count / Byte.SIZE);
      case BYTES -> ofBytes(count);
      case BYTES2 -> ofBytes(count * 2);
      case BYTES4 -> ofBytes(count * 4);
      case BYTES8 -> ofBytes(count * 8);
      case OFFSET -> OPEN;
    };
  }
}
