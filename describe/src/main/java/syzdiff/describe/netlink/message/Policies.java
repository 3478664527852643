package syzdiff.describe.netlink.message;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.netlink.code.KernelCode;
import syzdiff.describe.netlink.message.Attribute.Shape;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.UnitTypes;

/** Reads nla_policy tables: their numbers from the binary, and their names from the source. */
final class Policies {
  /** Some policies nest themselves. */
  private static final int MAX_NESTING = 5;

  private static final Pattern STRUCT_SIZE =
      Pattern.compile("sizeof\\s*\\(\\s*struct (\\w+)\\s*\\)");
  private static final Pattern INTEGER = Pattern.compile("(U|S|BE)(8|16|32|64|INT)");
  private static final List<String> TYPES =
      List.of(
          ("U8 U16 U32 U64 S8 S16 S32 S64 BE16 BE32 UINT SINT MSECS FLAG STRING NUL_STRING NESTED"
                  + " NESTED_ARRAY BINARY BITFIELD32 REJECT")
              .split(" "));
  private static final List<String> VALIDATIONS =
      List.of("RANGE", "RANGE_WARN_TOO_LONG", "MIN", "MAX", "MASK", "RANGE_PTR");

  private final PatchedKernel kernel;
  private final KernelCode code;
  private final HandlerReading reading;

  Policies(PatchedKernel kernel, KernelCode code, HandlerReading reading) {
    this.kernel = kernel;
    this.code = code;
    this.reading = reading;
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
    for (KernelCode.Designated element : code.elements(unit.get(), policy.sourceName())) {
      if (reading.constant(unit.get(), element.index()) instanceof Known index
          && index.value() > 0
          && (index.value() + 1) * table.get().at(0).type().size() <= policy.size()) {
        StaticValue entry = table.get().at(index.value());
        // An entry that an #if has left out is all zeros.
        if (entry.field("type").number() != 0 || entry.field("len").number() != 0) {
          describe(nest.child(index.value(), index.name()), entry, unit.get(), element.text());
        }
      }
    }
  }

  private void describe(Attribute attribute, StaticValue entry, UnitTypes unit, String text) {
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
        Matcher struct = STRUCT_SIZE.matcher(text);
        if (struct.find()) {
          unit.struct(struct.group(1)).ifPresent(attribute::viewAs);
        }
      }
    }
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
