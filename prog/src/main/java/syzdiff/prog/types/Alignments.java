package syzdiff.prog.types;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Alignment of structs and unions, which may contain themselves through an array. */
final class Alignments {
  private Alignments() {}

  static long of(Type type) {
    return of(type, new HashSet<>());
  }

  private static long of(Type type, Set<Type> seen) {
    return switch (type) {
      case StructType struct when struct.attributes().align() != 0 -> struct.attributes().align();
      case StructType struct ->
          struct.attributes().packed() ? 1 : largest(struct, struct.fields(), seen);
      case UnionType union -> largest(union, union.options(), seen);
      case ArrayType array -> of(array.element(), seen);
      case ScalarType scalar -> scalar.alignment();
      case BufferType buffer -> buffer.alignment();
    };
  }

  private static long largest(Type owner, List<Field> fields, Set<Type> seen) {
    long largest = 1;
    if (seen.add(owner)) {
      for (Field field : fields) {
        largest = Math.max(largest, of(field.type(), seen));
      }
    }
    return largest;
  }
}
