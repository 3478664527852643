package syzdiff.describe.netlink.message;

import syzdiff.describe.netlink.code.CExpr;
import syzdiff.describe.netlink.code.CFunction;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** The C types of a function's expressions, as far as they name memory. Others are opaque. */
record ExpressionTypes(CFunction function) {
  private static final CType OPAQUE = new CType.Opaque();

  CType of(CExpr expression) {
    UnitTypes unit = function.unit();
    return switch (expression) {
      case CExpr.Identifier(String name) -> function.types().getOrDefault(name, OPAQUE);
      case CExpr.TypeName(String name, boolean pointer) -> {
        CType type = unit.tagged(name).or(() -> unit.typedef(name)).orElse(OPAQUE);
        yield pointer ? new CType.Pointer(type) : type;
      }
      case CExpr.Conversion conversion -> of(conversion.type());
      case CExpr.Prefixed(String operator, CExpr operand) ->
          operator.equals("&") ? new CType.Pointer(of(operand)) : target(of(operand));
      case CExpr.Subscript subscript -> target(of(subscript.array()));
      case CExpr.Selection(CExpr object, String member) ->
          target(of(object)) instanceof CType.Struct struct
              ? struct.member(member).map(CType.Member::type).orElse(OPAQUE)
              : OPAQUE;
      default -> OPAQUE;
    };
  }

  /** What a pointer or an array holds; any other type is its own. */
  static CType target(CType type) {
    return type instanceof CType.Pointer pointer
        ? pointer.target()
        : type instanceof CType.Array array ? array.element() : type;
  }
}
