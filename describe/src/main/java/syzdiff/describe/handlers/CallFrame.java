package syzdiff.describe.handlers;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CStatement;
import syzdiff.describe.c.CUnit;
import syzdiff.patchfocus.dwarf.CType;

/** The variables of one function during a walk: their types, and what is known of their values. */
final class CallFrame {
  private final CUnit unit;
  private final Map<String, CType> types = new HashMap<>();
  private final Map<String, Operand> values = new HashMap<>();
  private final Map<String, Operand> members = new HashMap<>();

  CallFrame(CUnit unit) {
    this.unit = unit;
  }

  CUnit unit() {
    return unit;
  }

  void declare(CStatement.Local local, Operand value) {
    CType type = unit.type(local.type());
    types.put(local.name(), type);
    values.put(local.name(), value);
    adopt(value, type);
  }

  boolean declares(String name) {
    return types.containsKey(name);
  }

  /** The value that was last stored in a variable, or in a member of one. */
  @Nullable Operand get(CExpression place) {
    return values.get(key(place));
  }

  void put(CExpression place, Operand value) {
    if (!key(place).isEmpty()) {
      values.put(key(place), value);
      if (place instanceof CExpression.Access access) {
        members.put(access.member(), value);
      }
      adopt(value, typeOf(place));
    }
  }

  /** The inputs that were stored in the members of a variable. */
  Map<String, Operand> inputsIn(CExpression place) {
    String prefix = key(place) + ".";
    Map<String, Operand> inputs = new HashMap<>();
    values.forEach((key, value) -> {
      if (key.startsWith(prefix) && value instanceof Operand.Direct) {
        inputs.put(key.substring(prefix.length()), value);
      }
    });
    return inputs;
  }

  /** What is known to be in a member of this name, whichever variable has it. */
  @Nullable Operand lastStoredIn(String member) {
    return members.get(member);
  }

  /** Memory that was copied in without a type gets that of a pointer to it. */
  static void adopt(Operand value, CType type) {
    if (value instanceof Operand.Direct(UserInput input)
        && input.is(UserInput.Use.COPIED_IN)
        && type instanceof CType.Pointer(CType target)) {
      input.adopt(target);
    }
  }

  CType typeOf(CExpression expression) {
    return switch (expression) {
      case CExpression.Name(String name) when declares(name) ->
          types.getOrDefault(name, new CType.Opaque());
      case CExpression.Cast cast -> unit.type(cast.type());
      case CExpression.Unary(String operator, CExpression operand) ->
          switch (operator) {
            case "&" -> new CType.Pointer(typeOf(operand));
            case "*" -> target(typeOf(operand));
            default -> typeOf(operand);
          };
      case CExpression.Binary binary -> typeOf(binary.left());
      case CExpression.Assign assignment -> typeOf(assignment.target());
      case CExpression.Increment increment -> typeOf(increment.target());
      case CExpression.Subscript subscript -> target(typeOf(subscript.array()));
      case CExpression.Access(CExpression owner, String member) ->
          memberType(typeOf(owner), member);
      default -> unit.type(expression);
    };
  }

  static CType memberType(CType owner, String member) {
    return (owner instanceof CType.Struct ? owner : target(owner)) instanceof CType.Struct struct
        ? struct.member(member).map(CType.Member::type).orElseGet(CType.Opaque::new)
        : new CType.Opaque();
  }

  static CType target(CType type) {
    return switch (type) {
      case CType.Pointer pointer -> pointer.target();
      case CType.Array array -> array.element();
      default -> new CType.Opaque();
    };
  }

  /** A pointer and what it points to share a key. Empty for what is no plain place. */
  private static String key(CExpression place) {
    return switch (place) {
      case CExpression.Name name -> name.name();
      case CExpression.Cast cast -> key(cast.operand());
      case CExpression.Increment increment -> key(increment.target());
      case CExpression.Unary unary when "&*".contains(unary.operator()) -> key(unary.operand());
      case CExpression.Access access when !key(access.owner()).isEmpty() ->
          key(access.owner()) + "." + access.member();
      default -> "";
    };
  }
}
