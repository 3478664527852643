package syzdiff.describe.netlink.message;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CUnit;
import syzdiff.patchfocus.dwarf.CType;

/**
 * The C types of a function's expressions, as far as they name memory. Others are opaque.
 *
 * @param variables the parameters and the local variables
 */
record ExpressionTypes(CUnit unit, Map<String, CType> variables) {
  private static final CType OPAQUE = new CType.Opaque();

  /** The binary also knows the variables that macros declare. */
  static ExpressionTypes in(CDefinition function) {
    Map<String, CType> variables = new HashMap<>();
    function.parameters().forEach(parameter -> variables.put(parameter.name(), OPAQUE));
    function
        .unit()
        .types()
        .function(function.name())
        .ifPresent(compiled -> {
          variables.putAll(compiled.locals());
          variables.putAll(compiled.parameters());
        });
    return new ExpressionTypes(function.unit(), variables);
  }

  static ExpressionTypes inMacro(CUnit unit, List<String> parameters) {
    Map<String, CType> variables = new HashMap<>();
    parameters.forEach(name -> variables.put(name, OPAQUE));
    return new ExpressionTypes(unit, variables);
  }

  CType of(CExpression expression) {
    return switch (expression) {
      case CExpression.Name(String name) when variables.containsKey(name) ->
          variables.getOrDefault(name, OPAQUE);
      case CExpression.Cast cast -> of(cast.type());
      case CExpression.Unary(String operator, CExpression operand) ->
          operator.equals("&") ? new CType.Pointer(of(operand)) : target(of(operand));
      case CExpression.Subscript subscript -> target(of(subscript.array()));
      case CExpression.Access(CExpression owner, String member) ->
          target(of(owner)) instanceof CType.Struct struct
              ? struct.member(member).map(CType.Member::type).orElse(OPAQUE)
              : OPAQUE;
      default -> unit.type(expression);
    };
  }

  /** What a pointer or an array holds; any other type is its own. */
  static CType target(CType type) {
    return type instanceof CType.Pointer pointer
        ? pointer.target()
        : type instanceof CType.Array array ? array.element() : type;
  }
}
