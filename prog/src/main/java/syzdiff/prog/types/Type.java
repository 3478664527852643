package syzdiff.prog.types;

/** The shape of a value. Padding is not a type: {@link Layout} works it out. */
public sealed interface Type permits ScalarType, BufferType, ArrayType, StructType, UnionType {
  /** The {@link #size} of a type whose values differ in size. */
  long VARIABLE = -1;

  /** The upper bound of an array or buffer that has none. */
  long UNBOUNDED = Long.MAX_VALUE;

  String name();

  /** Bytes in memory, or {@link #VARIABLE}. For a bitfield, the size of its storage unit. */
  long size();

  long alignment();

  default boolean isVariable() {
    return size() == VARIABLE;
  }
}
