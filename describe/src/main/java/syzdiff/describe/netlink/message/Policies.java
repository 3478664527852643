package syzdiff.describe.netlink.message;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.netlink.message.Attribute.Shape;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** Reads nla_policy tables: their numbers from the binary, and their names from the source. */
final class Policies {
  /** Some policies nest themselves. */
  private static final int MAX_NESTING = 5;

  private static final Pattern INTEGER = Pattern.compile("(U|S|BE)(8|16|32|64|INT)");
  private static final List<String> TYPES =
      List.of(
          ("U8 U16 U32 U64 S8 S16 S32 S64 BE16 BE32 UINT SINT MSECS FLAG STRING NUL_STRING NESTED"
                  + " NESTED_ARRAY BINARY BITFIELD32 REJECT")
              .split(" "));
  private static final List<String> VALIDATIONS =
      List.of("RANGE", "RANGE_WARN_TOO_LONG", "MIN", "MAX", "MASK", "RANGE_PTR");

  private final PatchedKernel kernel;

  Policies(PatchedKernel kernel) {
    this.kernel = kernel;
  }

  void apply(UnitTypes user, String name, Attribute nest) {
    user.variable(name)
        .map(variable -> kernel.binary().symbols().at(variable.address()))
        .or(() -> kernel.binary().symbols().named(name).filter(symbol -> !symbol.function()))
        .ifPresent(policy -> apply(policy, nest));
  }

  void apply(Symbol policy, Attribute nest) {
    Optional<UnitTypes> unit = kernel.unitOf(policy);
    Optional<StaticValue> table = kernel.value(policy);
    if (unit.isEmpty() || table.isEmpty() || nest.depth() > MAX_NESTING) {
      return;
    }
    CUnit source = kernel.units().of(unit.get());
    for (CExpression.Initialiser.Item item : source.initialiser(policy.sourceName())) {
      CExpression designator = item.index();
      long index = designator == null ? 0 : source.constant(designator).orElse(0);
      if (index > 0 && (index + 1) * table.get().at(0).type().size() <= policy.size()) {
        StaticValue entry = table.get().at(index);
        // An entry that an #if has left out is all zeros.
        if (entry.field("type").number() != 0 || entry.field("len").number() != 0) {
          String name = designator instanceof CExpression.Name(String constant) ? constant : "";
          describe(nest.child(index, name), entry, unit.get(), item.value());
        }
      }
    }
  }

  private void describe(
      Attribute attribute, StaticValue entry, UnitTypes unit, CExpression written) {
    String type = constantName(unit, "NLA_", TYPES, entry.field("type"));
    long length = entry.field("len").number();
    Matcher integer = INTEGER.matcher(type.equals("MSECS") ? "U64" : type);
    if (integer.matches()) {
      attribute.shape = Shape.NUMBER;
      String bits = integer.group(2);
      Leaf leaf = attribute.number(0, bits.equals("INT") ? 4 : Integer.parseInt(bits) / Byte.SIZE);
      leaf.signed = integer.group(1).equals("S");
      leaf.bigEndian |=
          integer.group(1).equals("BE") || entry.field("network_byte_order").number() == 1;
      bound(leaf, entry, unit);
      return;
    }
    switch (type) {
      case "FLAG" -> attribute.shape = Shape.FLAG;
      case "REJECT" -> attribute.shape = Shape.REJECTED;
      case "STRING", "NUL_STRING" -> attribute.shape = Shape.TEXT;
      case "NESTED", "NESTED_ARRAY" -> {
        attribute.shape = Shape.NEST;
        Attribute nest = type.equals("NESTED") ? attribute : attribute.child(1, "");
        entry
            .field("nested_policy")
            .symbol()
            .filter(s -> !s.function())
            .ifPresent(s -> apply(s, nest));
      }
      case "BITFIELD32" -> {
        unit.struct("nla_bitfield32").ifPresent(attribute::viewAs);
        Leaf selector = attribute.number(Integer.BYTES, Integer.BYTES);
        selector.max = entry.field("bitfield32_valid").number();
        selector.min = selector.max;
        attribute.number(0, Integer.BYTES).mask = selector.max;
        attribute.suggest(Shape.BYTES);
      }
      default -> {
        attribute.suggest(Shape.BYTES);
        if (type.equals("BINARY") && length > 0) {
          attribute.size.max = length;
        } else {
          attribute.size.min = length;
        }
        bound(attribute.size, entry, unit);
        measuredStruct(written).flatMap(unit::struct).ifPresent(attribute::viewAs);
      }
    }
  }

  /** The tag of the first struct whose size an entry takes. */
  private static Optional<String> measuredStruct(CExpression entry) {
    return entry
        .parts()
        .flatMap(part ->
            part instanceof CExpression.Invocation call && call.name().equals("sizeof")
                ? call.arguments().stream()
                : Stream.empty())
        .flatMap(operand ->
            operand instanceof CExpression.TypeName type
                    && type.pointers() == 0
                    && type.base().startsWith("struct ")
                ? Stream.of(type.base().substring("struct ".length()))
                : Stream.empty())
        .findFirst();
  }

  private static void bound(Leaf leaf, StaticValue entry, UnitTypes unit) {
    String kind = constantName(unit, "NLA_VALIDATE_", VALIDATIONS, entry.field("validation_type"));
    StaticValue range = kind.equals("RANGE_PTR") ? entry.field("range").target() : entry;
    if (kind.startsWith("RANGE") || kind.equals("MIN")) {
      leaf.min = range.field("min").number();
    }
    if ((kind.startsWith("RANGE") || kind.equals("MAX"))
        && range.field("max").number() >= leaf.min) {
      leaf.max = range.field("max").number();
    }
    if (kind.equals("MASK")) {
      leaf.mask = entry.field("mask").number();
      leaf.hasBits = true;
    }
  }

  /** The numbering differs between kernels. */
  private static String constantName(
      UnitTypes unit, String prefix, List<String> names, StaticValue value) {
    return names.stream()
        .filter(name -> unit.constants().getOrDefault(prefix + name, -1L) == value.number())
        .findFirst()
        .orElse("");
  }
}
