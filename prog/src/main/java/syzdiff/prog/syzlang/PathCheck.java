package syzdiff.prog.syzlang;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Condition;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Fields;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/**
 * Checks that lengths, checksums and conditions name something. A path may start at an enclosing
 * type, so each struct is checked where a call first reaches it.
 */
final class PathCheck {
  private final IdentityHashMap<Field, Position> positions;
  private final Diagnostics diagnostics;
  private final Set<Type> seen = new HashSet<>();
  private final IdentityHashMap<List<Field>, Map<String, Type>> byName = new IdentityHashMap<>();
  private final List<Type> enclosing = new ArrayList<>();
  private List<Field> args = List.of();

  PathCheck(IdentityHashMap<Field, Position> positions, Diagnostics diagnostics) {
    this.positions = positions;
    this.diagnostics = diagnostics;
  }

  void check(Syscall call, Position at) {
    args = call.args();
    visit(args, at);
  }

  private void visit(List<Field> fields, Position owner) {
    for (Field field : fields) {
      Position at = positions.getOrDefault(field, owner);
      check(field.condition(), at);
      visit(field.type(), at);
    }
  }

  private void visit(Type type, Position at) {
    switch (type) {
      case LengthType length -> resolve(length.path(), at);
      case ChecksumType checksum -> resolve(List.of(checksum.target()), at);
      case PointerType pointer -> visit(pointer.element(), at);
      case ArrayType array -> visit(array.element(), at);
      case UnionType union when union.isConditionalField() -> visit(union.options(), at);
      case UnionType union -> enter(union, at);
      case StructType struct -> enter(struct, at);
      default -> {}
    }
  }

  private void enter(Type aggregate, Position at) {
    if (enclosing.size() > ShapeCheck.MAX_DEPTH) {
      diagnostics.error(at, "types nest more than " + ShapeCheck.MAX_DEPTH + " levels deep here");
    } else if (seen.add(aggregate)) {
      enclosing.add(aggregate);
      visit(ShapeCheck.members(aggregate), at);
      enclosing.removeLast();
    }
  }

  private void check(@Nullable Condition condition, Position at) {
    if (condition instanceof Condition.Binary binary) {
      check(binary.left(), at);
      check(binary.right(), at);
    } else if (condition instanceof Condition.Value value) {
      Type type = resolve(value.path(), at);
      if (type != null && !(type instanceof NumberType)) {
        diagnostics.error(
            at, String.join(":", value.path()) + " must be an integer that is always there");
      }
    }
  }

  private @Nullable Type resolve(List<String> path, Position at) {
    int parents = 0;
    while (parents < path.size() && path.get(parents).equals("parent")) {
      parents++;
    }
    boolean fromCall = path.getFirst().equals("syscall") && path.size() > 1;
    Type type;
    if (parents > 0) {
      type = parents <= enclosing.size() ? enclosing.get(enclosing.size() - parents) : null;
    } else {
      type = fromCall ? member(args, path.get(1)) : start(path.getFirst());
    }
    for (int i = fromCall ? 2 : Math.max(1, parents); type != null && i < path.size(); i++) {
      type = member(ShapeCheck.members(content(type)), path.get(i));
    }
    if (type == null) {
      diagnostics.error(
          at, String.join(":", path) + " is no field, argument or enclosing type here");
    }
    return type;
  }

  private @Nullable Type start(String name) {
    Type sibling =
        member(enclosing.isEmpty() ? args : ShapeCheck.members(enclosing.getLast()), name);
    for (int i = enclosing.size() - 1; sibling == null && i >= 0; i--) {
      if (Fields.isNamed(enclosing.get(i), name)) {
        return enclosing.get(i);
      }
    }
    return sibling;
  }

  private static Type content(Type type) {
    if (type instanceof UnionType union && union.isConditionalField()) {
      return content(union.options().getFirst().type());
    }
    return type instanceof PointerType pointer ? content(pointer.element()) : type;
  }

  private @Nullable Type member(List<Field> fields, String name) {
    return byName
        .computeIfAbsent(fields, all -> all.stream().collect(toMap(Field::name, Field::type)))
        .get(name);
  }
}
