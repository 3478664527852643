package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import syzdiff.prog.syzlang.Declaration.Member;
import syzdiff.prog.syzlang.Instances.Instance;
import syzdiff.prog.types.Condition;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/** Compiles the fields and attributes of structs and unions. */
final class Aggregates {
  private static final String OVERLAY = "out_overlay";

  private final TypeCompiler types;
  private final Values values;
  private final IdentityHashMap<Field, Position> positions;
  private final Diagnostics diagnostics;

  /** Notes in {@code positions} where each field was declared. */
  Aggregates(
      TypeCompiler types,
      Values values,
      IdentityHashMap<Field, Position> positions,
      Diagnostics diagnostics) {
    this.types = types;
    this.values = values;
    this.positions = positions;
    this.diagnostics = diagnostics;
  }

  void define(Instance instance) {
    Declaration.Aggregate declaration = instance.declaration();
    if (declaration.members().isEmpty()) {
      throw new Mistake(declaration.at(), declaration.name() + " needs at least one field");
    }
    List<Field> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    int overlay = 0;
    for (Member member : declaration.members()) {
      try {
        if (!names.add(member.name())) {
          throw new Mistake(member.at(), "there is already a field " + member.name());
        }
        if (isOverlay(member)) {
          if (overlay != 0 || names.size() == 1 || declaration.union()) {
            throw new Mistake(
                member.at(), OVERLAY + " fits one field of a struct, after the first");
          }
          overlay = fields.size();
        }
        fields.add(field(instance.substitution().substitute(member), declaration.union()));
        positions.put(fields.getLast(), member.at());
      } catch (Mistake mistake) {
        diagnostics.error(mistake);
      }
    }
    define(instance, fields, overlay);
  }

  private void define(Instance instance, List<Field> fields, int overlay) {
    Set<String> flags = new HashSet<>();
    long size = 0;
    long align = 0;
    boolean union = instance.declaration().union();
    for (Term attribute : instance.substitution().substitute(instance.declaration().attributes())) {
      String name = Attributes.name(attribute);
      if (name.equals("size")) {
        size = bounded(attribute, values.counts(Attributes.value(attribute)).high());
      } else if (name.equals("align") && !union) {
        align = bounded(attribute, values.integer(Attributes.value(attribute)));
        if (Long.bitCount(align) != 1 || align < 0) {
          throw new Mistake(attribute.at(), "an alignment is a power of two");
        }
      } else if (name.equals(union ? "varlen" : "packed")) {
        flags.add(name);
      } else {
        Attributes.warnUnknown(attribute, union ? "union" : "struct", diagnostics);
      }
    }
    if (instance.type() instanceof UnionType type) {
      // Conditions make a union as large as the option that they choose.
      boolean conditional = fields.stream().anyMatch(field -> field.condition() != null);
      type.define(fields, flags.contains("varlen") || conditional, size);
    } else if (instance.type() instanceof StructType type) {
      type.define(
          fields, new StructType.Attributes(flags.contains("packed"), align, size, overlay));
    }
  }

  private static long bounded(Term attribute, long bytes) {
    if (bytes > ShapeCheck.MAX_BYTES) {
      throw new Mistake(attribute.at(), ShapeCheck.TOO_LARGE);
    }
    return bytes;
  }

  private static boolean isOverlay(Member member) {
    return !member.attributes().isEmpty()
        && member.attributes().stream().anyMatch(attribute -> attribute.word().equals(OVERLAY));
  }

  private Field field(Member member, boolean inUnion) {
    Type type = types.field(member.type());
    Direction direction = null;
    Condition condition = null;
    for (Term attribute : member.attributes()) {
      switch (Attributes.name(attribute)) {
        case "in", "out", "inout" -> direction = TypeCompiler.direction(attribute);
        case "if" -> condition = condition(Attributes.value(attribute));
        case OVERLAY -> {}
        default -> Attributes.warnUnknown(attribute, "field", diagnostics);
      }
    }
    if (condition != null && TypeCompiler.isBitfield(type)) {
      throw new Mistake(member.at(), "a bitfield cannot have a condition");
    }
    return condition == null || inUnion
        ? new Field(member.name(), type, direction, condition)
        : new Field(member.name(), UnionType.conditional(type, condition), direction, null);
  }

  private Condition condition(Term term) {
    if (term instanceof Term.Binary binary) {
      Condition.Operator operator =
          switch (binary.operator()) {
            case OR -> Condition.Operator.OR;
            case EQUAL -> Condition.Operator.EQUAL;
            case NOT_EQUAL -> Condition.Operator.NOT_EQUAL;
            default -> Condition.Operator.BIT_AND;
          };
      return new Condition.Binary(operator, condition(binary.left()), condition(binary.right()));
    }
    return term instanceof Term.Name name && name.name().equals("value")
        ? new Condition.Value(NumberTypes.path(Attributes.value(term)))
        : new Condition.Literal(values.integer(term));
  }
}
