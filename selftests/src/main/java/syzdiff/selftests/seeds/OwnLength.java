package syzdiff.selftests.seeds;

import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.Layout;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.ScalarType;
import syzdiff.prog.types.StructType;

/**
 * A struct's length as its own header gives it, as in netlink and control messages.
 *
 * @param endField the field at whose offset the length ends, or -1 for the whole struct
 */
record OwnLength(long bytes, int endField) {
  /** Null if the field is something else. */
  static @Nullable OwnLength of(StructType struct, ScalarType field, long value) {
    if (!(field instanceof LengthType length) || length.path().size() != 1) {
      return null;
    }
    String target = length.path().getFirst();
    int last = struct.fields().size() - 1;
    return switch (length.unit()) {
      case OFFSET ->
          struct.indexOf(target) == last && struct.fields().get(last).type().size() == 0
              ? new OwnLength(value, last)
              : null;
      case BYTES, ELEMENTS -> target.equals("parent") ? new OwnLength(value, -1) : null;
      default -> null;
    };
  }

  boolean holds(Layout layout) {
    return bytes == (endField < 0 ? layout.size() : layout.offset(endField));
  }
}
