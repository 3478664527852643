package syzdiff.prog.program;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import syzdiff.prog.types.Condition;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Type;

/** Keeps conditional fields and union options in step with the values that they depend on. */
public final class Conditions {
  /** A new option may hold further conditions. Real descriptions settle in two or three rounds. */
  private static final int MAX_ROUNDS = 16;

  private Conditions() {}

  /** Switches each union whose option's condition fails to a default option that is allowed. */
  public static Call fix(Call call) {
    return fix(call, Defaults::of);
  }

  /** Likewise, with {@code filler} making the new options. Returns the same call if all is well. */
  @SuppressWarnings("ReferenceEquality")
  public static Call fix(Call call, BiFunction<Type, Direction, Arg> filler) {
    Call current = call;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Call next = Site.rewrite(current, site -> fix(site, filler));
      if (next == current) {
        break;
      }
      current = next;
    }
    return current;
  }

  /** Whether the union at this site may take the given option. */
  public static boolean allows(Site union, int option) {
    Condition condition = ((UnionArg) union.arg()).type().options().get(option).condition();
    return condition == null || evaluate(condition, union.child(0)).orElse(1) != 0;
  }

  private static Arg fix(Site site, BiFunction<Type, Direction, Arg> filler) {
    if (site.arg() instanceof UnionArg union && !allows(site, union.index())) {
      List<Field> options = union.type().options();
      for (int i = 0; i < options.size(); i++) {
        if (allows(site, i)) {
          Field field = options.get(i);
          Arg option = filler.apply(field.type(), field.directionWithin(union.direction()));
          return new UnionArg(union.type(), union.direction(), i, option);
        }
      }
    }
    return site.arg();
  }

  /** Empty when a value cannot be found, as in a squashed pointee. */
  private static OptionalLong evaluate(Condition condition, Site from) {
    return switch (condition) {
      case Condition.Literal literal -> OptionalLong.of(literal.value());
      case Condition.Value value -> {
        Arg arg = ArgPaths.resolve(from, value.path()).map(Site::arg).orElse(null);
        yield arg instanceof NumberArg number
            ? OptionalLong.of(number.value())
            : OptionalLong.empty();
      }
      case Condition.Binary binary -> {
        OptionalLong left = evaluate(binary.left(), from);
        OptionalLong right = evaluate(binary.right(), from);
        yield left.isPresent() && right.isPresent()
            ? OptionalLong.of(apply(binary.operator(), left.getAsLong(), right.getAsLong()))
            : OptionalLong.empty();
      }
    };
  }

  private static long apply(Condition.Operator operator, long left, long right) {
    return switch (operator) {
      case OR -> left != 0 || right != 0 ? 1 : 0;
      case EQUAL -> left == right ? 1 : 0;
      case NOT_EQUAL -> left != right ? 1 : 0;
      case BIT_AND -> left & right;
    };
  }
}
