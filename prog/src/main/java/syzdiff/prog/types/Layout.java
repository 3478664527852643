package syzdiff.prog.types;

import java.util.List;

/** Where the fields of a struct lie, by the rules of the x86-64 C ABI. */
public final class Layout {
  /** The size in bytes of each field's value. */
  public interface FieldSizes {
    long of(int field);
  }

  private final long[] offsets;
  private final int[] bitOffsets;
  private final long size;

  public Layout(StructType struct, FieldSizes sizes) {
    List<Field> fields = struct.fields();
    StructType.Attributes attributes = struct.attributes();
    offsets = new long[fields.size()];
    bitOffsets = new int[fields.size()];
    boolean variable = false;
    long bit = 0;
    long end = 0;
    for (int i = 0; i < fields.size(); i++) {
      Type type = fields.get(i).type();
      if (i == attributes.overlayField()) {
        bit = 0;
      }
      if (type instanceof ScalarType scalar && scalar.format().isBitfield()) {
        bit = placeBitfield(i, scalar.format(), bit, attributes.packed());
      } else {
        offsets[i] = roundUp(bytes(bit), attributes.packed() ? 1 : type.alignment());
        bit = (offsets[i] + sizes.of(i)) * Byte.SIZE;
      }
      end = Math.max(end, bytes(bit));
      variable |= type.isVariable();
    }
    // As with a flexible array member, nothing follows a variable tail unless it is asked for.
    long padTo = variable ? Math.max(1, attributes.align()) : struct.alignment();
    size = attributes.size() != 0 ? attributes.size() : roundUp(end, padTo);
  }

  static long fixedSize(StructType struct) {
    List<Field> fields = struct.fields();
    if (struct.attributes().size() != 0) {
      return struct.attributes().size();
    }
    if (fields.stream().anyMatch(field -> field.type().isVariable())) {
      return Type.VARIABLE;
    }
    return new Layout(struct, i -> fields.get(i).type().size()).size;
  }

  /** The byte offset of a field; for a bitfield, of its storage unit. */
  public long offset(int field) {
    return offsets[field];
  }

  /** Where a bitfield starts in its unit, counted from the least significant bit. */
  public int bitOffset(int field) {
    return bitOffsets[field];
  }

  public long size() {
    return size;
  }

  private long placeBitfield(int field, IntFormat format, long nextBit, boolean packed) {
    long unitBits = (long) format.size() * Byte.SIZE;
    long start = nextBit;
    long unit = start - start % unitBits;
    if (start + format.bitfield() > unit + unitBits) {
      unit = packed ? start - start % Byte.SIZE : unit + unitBits;
      if (start + format.bitfield() > unit + unitBits) {
        unit += Byte.SIZE;
      }
      start = Math.max(start, unit);
    }
    offsets[field] = unit / Byte.SIZE;
    bitOffsets[field] = (int) (start - unit);
    return start + format.bitfield();
  }

  private static long bytes(long bits) {
    return Math.ceilDiv(bits, Byte.SIZE);
  }

  private static long roundUp(long value, long multiple) {
    return Math.ceilDiv(value, multiple) * multiple;
  }
}
