package syzdiff.prog.syzlang;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Layout;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ScalarType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/** Checks that every type has a finite value of a sane size, and a layout that C would give it. */
final class ShapeCheck {
  /** Real types nest about 20 deep. Everything that walks a value relies on this limit. */
  static final int MAX_DEPTH = 100;

  /** The smallest value of a type must fit in the 16 MiB that a program's data has. */
  static final long MAX_BYTES = 16 << 20;

  static final String TOO_LARGE =
      "this needs more than the " + (MAX_BYTES >> 20) + " MiB that a program has";
  private static final String TOO_DEEP = "types nest more than " + MAX_DEPTH + " levels deep here";

  /** The smallest value's bytes, counting at least one for each part, and its depth. */
  private record Extent(long bytes, int depth) {}

  /** What an optional pointer points to, or the element of an array that may be empty. */
  private record OptionalPart(Type type, Position at) {}

  private static final Extent UNDER_WAY = new Extent(0, -1);
  private static final Extent BROKEN = new Extent(0, 0);

  private final IdentityHashMap<Field, Position> positions;
  private final Expansion expansion;
  private final Diagnostics diagnostics;
  private final Queue<OptionalPart> optionalParts = new ArrayDeque<>();
  private final Map<Type, Extent> extents = new HashMap<>();
  private boolean allFinite = true;

  ShapeCheck(
      IdentityHashMap<Field, Position> positions, Expansion expansion, Diagnostics diagnostics) {
    this.positions = positions;
    this.expansion = expansion;
    this.diagnostics = diagnostics;
  }

  static List<Field> members(Type type) {
    return type instanceof StructType struct
        ? struct.fields()
        : type instanceof UnionType union ? union.options() : List.of();
  }

  /** Must pass for all types before anything asks for a size, which would otherwise never end. */
  void checkFinite(Type type, Position at) {
    extent(type, at, 0);
  }

  /** Checks what {@link #checkFinite} passed over because the smallest value does without it. */
  void checkOptionalParts() {
    while (!optionalParts.isEmpty()) {
      OptionalPart part = optionalParts.remove();
      checkFinite(part.type(), part.at());
    }
  }

  boolean allFinite() {
    return allFinite;
  }

  void checkLayout(Instances.Instance instance) {
    Position at = instance.declaration().at();
    checkInline(instance.type(), at, 0, new HashSet<>());
    List<Field> fields = members(instance.type());
    if (instance.type() instanceof StructType struct) {
      checkStruct(struct, at);
    } else if (fields.getLast().condition() != null) {
      throw new Mistake(position(fields.getLast()), "the last option cannot have a condition");
    }
  }

  /** Working out an alignment visits all that lies inline, even in arrays that may be empty. */
  private void checkInline(Type type, Position at, int depth, Set<Type> seen) {
    expansion.spend(Expansion.ITEM_BYTES, at);
    if (depth > MAX_DEPTH) {
      throw new Mistake(at, TOO_DEEP);
    }
    if (type instanceof ArrayType array) {
      checkInline(array.element(), at, depth + 1, seen);
    } else if (!hasOwnAlignment(type) && seen.add(type)) {
      for (Field field : members(type)) {
        checkInline(field.type(), at, depth + 1, seen);
      }
    }
  }

  private static boolean hasOwnAlignment(Type type) {
    return type instanceof StructType struct
        ? struct.attributes().packed() || struct.attributes().align() != 0
        : !(type instanceof UnionType);
  }

  private void checkStruct(StructType struct, Position at) {
    StructType.Attributes attributes = struct.attributes();
    List<Field> fields = struct.fields();
    boolean variable = false;
    for (int i = 0; i < fields.size(); i++) {
      Type type = fields.get(i).type();
      variable |= type.isVariable();
      boolean last = i == fields.size() - 1 || i == attributes.overlayField() - 1;
      boolean conditional = type instanceof UnionType union && union.isConditionalField();
      if (type.isVariable() && !last && !attributes.packed() && !conditional) {
        throw new Mistake(
            position(fields.get(i)),
            "a field of variable size must come last, unless the struct is [packed]");
      }
    }
    if (attributes.size() != 0 && !variable) {
      Layout layout = new Layout(struct, i -> fields.get(i).type().size());
      Type last = fields.getLast().type();
      long end =
          layout.offset(fields.size() - 1) + (TypeCompiler.isBitfield(last) ? 1 : last.size());
      if (end > attributes.size()) {
        throw new Mistake(at, struct + " needs " + end + " bytes, more than its size attribute");
      }
    }
  }

  private Extent extent(Type type, Position at, int depth) {
    if (depth > MAX_DEPTH) {
      return broken(at, TOO_DEEP);
    }
    Extent extent =
        switch (type) {
          case PointerType pointer when !pointer.optional() ->
              times(1, extent(pointer.element(), at, depth + 1));
          case PointerType pointer -> optional(pointer.element(), at, pointer.size());
          case ScalarType scalar -> new Extent(scalar.size(), 1);
          case BufferType buffer -> new Extent(Math.max(1, buffer.minSize()), 1);
          case ArrayType array when array.minCount() == 0 -> optional(array.element(), at, 1);
          case ArrayType array -> times(array.minCount(), extent(array.element(), at, depth + 1));
          case StructType struct -> aggregate(struct, at, depth);
          case UnionType union -> aggregate(union, at, depth);
        };
    if (extent.depth() > MAX_DEPTH) {
      return broken(at, TOO_DEEP);
    }
    return extent.bytes() > MAX_BYTES ? broken(at, TOO_LARGE) : extent;
  }

  private Extent optional(Type part, Position at, long bytesWithoutIt) {
    optionalParts.add(new OptionalPart(part, at));
    return new Extent(bytesWithoutIt, 1);
  }

  private Extent aggregate(Type type, Position at, int depth) {
    Extent known = extents.putIfAbsent(type, UNDER_WAY);
    if (known != null) {
      return known.equals(UNDER_WAY)
          ? broken(at, type.name() + " contains itself; refer to it with ptr[…, opt]")
          : known;
    }
    long bytes = 0;
    int deepest = 0;
    for (Field field : members(type)) {
      Extent part = extent(field.type(), positions.getOrDefault(field, at), depth + 1);
      bytes = type instanceof StructType ? bytes + part.bytes() : Math.max(bytes, part.bytes());
      deepest = Math.max(deepest, part.depth());
    }
    Extent extent = new Extent(bytes, deepest + 1);
    extents.put(type, extent);
    return extent;
  }

  private static Extent times(long count, Extent element) {
    return new Extent(Math.min(count, MAX_BYTES + 1) * element.bytes(), element.depth() + 1);
  }

  private Extent broken(Position at, String problem) {
    diagnostics.error(at, problem);
    allFinite = false;
    return BROKEN;
  }

  private Position position(Field field) {
    return Objects.requireNonNull(positions.get(field));
  }
}
