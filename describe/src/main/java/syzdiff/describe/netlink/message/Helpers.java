package syzdiff.describe.netlink.message;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.netlink.message.Attribute.Shape;
import syzdiff.describe.netlink.message.Symbolic.AttributePointer;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.describe.netlink.message.Symbolic.Parsed;
import syzdiff.describe.netlink.message.Symbolic.Payload;
import syzdiff.describe.netlink.message.Symbolic.Place;
import syzdiff.describe.netlink.message.Symbolic.Read;
import syzdiff.patchfocus.dwarf.CType;

/** The meaning of one call of a helper from net/netlink.h, or of a common arithmetic macro. */
final class Helpers {
  private static final Pattern GETTER =
      Pattern.compile("nla_get_(u|s|be|le)(8|16|32|64|int)(?:_default)?");
  private static final Pattern PARSER = Pattern.compile("_*(nla|nlmsg|genlmsg)_parse(\\w*)");

  private final HandlerReading reading;
  private final Evaluator caller;
  private final CExpression.Invocation call;
  private final List<Symbolic> arguments;

  Helpers(
      HandlerReading reading,
      Evaluator caller,
      CExpression.Invocation call,
      List<Symbolic> arguments) {
    this.reading = reading;
    this.caller = caller;
    this.call = call;
    this.arguments = arguments;
  }

  /** The attribute that a pointer, or its first alternative, leads into. */
  static @Nullable Attribute attributeOf(Symbolic pointer) {
    return switch (pointer) {
      case AttributePointer(Attribute attribute) -> attribute;
      case Payload payload -> payload.attribute();
      case Symbolic.Either either ->
          attributeOf(either.then().isPointer() ? either.then() : either.otherwise());
      default -> null;
    };
  }

  /** Null if the function is no such helper. */
  @Nullable Symbolic result() {
    Symbolic first = argument(0);
    return switch (call.name()) {
      case "sizeof" -> positive(type(0).size());
      case "ARRAY_SIZE" -> positive(type(0) instanceof CType.Array array ? array.count() : 0);
      case "BITS_PER_TYPE" -> positive(Byte.SIZE * type(0).size());
      case "sizeof_field" ->
          call.arguments().getLast() instanceof CExpression.Name(String member)
              ? positive(caller.types().of(new CExpression.Access(expression(0), member)).size())
              : Place.UNKNOWN;
      case "likely", "unlikely", "WARN_ON", "WARN_ON_ONCE", "ERR_PTR", "READ_ONCE" -> first;
      case "htons", "htonl", "cpu_to_be16", "cpu_to_be32", "cpu_to_be64" -> first;
      case "ntohs", "ntohl", "be16_to_cpu", "be32_to_cpu", "be64_to_cpu" -> {
        if (first instanceof Read(Leaf leaf)) {
          leaf.bigEndian = true;
        }
        yield first;
      }
      case "BIT", "BIT_ULL" -> Symbolic.apply("<<", Known.ONE, first);
      case "min", "max" -> Symbolic.apply(call.name(), first, argument(1));
      case "min_t", "max_t" ->
          Symbolic.apply(call.name().substring(0, 3), argument(1), argument(2));
      case "fls", "fls64" -> Symbolic.apply("fls", first, Known.ZERO);
      case "ilog2" -> Symbolic.apply("-", Symbolic.apply("fls", first, Known.ZERO), Known.ONE);
      case "is_power_of_2" ->
          Symbolic.apply("==", Symbolic.apply("hweight", first, Known.ZERO), Known.ONE);
      case "dev_get_by_index",
          "__dev_get_by_index",
          "dev_get_by_index_rcu",
          "netdev_get_by_index" -> {
        if (argument(1) instanceof Read(Leaf leaf)) {
          leaf.isDeviceIndex = true;
        }
        yield Place.UNKNOWN;
      }
      case "GENL_REQ_ATTR_CHECK" ->
          lacks(new CExpression.Access(expression(0), "attrs"), expression(1));
      case "NL_REQ_ATTR_CHECK" -> lacks(expression(2), expression(3));
      case "memcpy", "nla_memcpy" -> copy();
      case "kmemdup" -> first;
      case "memset" -> {
        if (first instanceof Place(String key) && argument(1).equals(Known.ZERO)) {
          reading.trail().clear(key, ExpressionTypes.target(type(0)));
        }
        yield Place.UNKNOWN;
      }
      case "nla_strscpy", "nla_strlcpy" -> netlinkHelper("nla_strdup", argument(1));
      default -> netlinkHelper(call.name(), first);
    };
  }

  private @Nullable Symbolic netlinkHelper(String name, Symbolic first) {
    if (!name.contains("nla_") && !name.contains("nlmsg_")) {
      return null;
    }
    Matcher parser = PARSER.matcher(name);
    if (parser.matches()) {
      boolean message = !parser.group(1).equals("nla");
      boolean nested = parser.group(2).contains("nested");
      return parse(message ? 2 : 0, message ? 0 : 2, nested ? 3 : 4);
    } else if (name.startsWith("nla_validate_nested")) {
      return parse(-1, 0, 2);
    } else if (name.startsWith("nlmsg_validate")) {
      return parse(-1, 0, 3);
    } else if (!name.startsWith("nl")) {
      return null;
    }
    return first.map(each -> {
      Attribute attribute = attributeOf(each);
      return attribute == null ? Place.UNKNOWN : access(name, attribute);
    });
  }

  private Symbolic access(String name, Attribute attribute) {
    Matcher getter = GETTER.matcher(name);
    if (getter.matches()) {
      int bytes = getter.group(2).equals("int") ? 4 : Integer.parseInt(getter.group(2)) / Byte.SIZE;
      attribute.tested |= name.endsWith("_default");
      return number(attribute, bytes, getter.group(1));
    }
    switch (name) {
      case "nla_get_in_addr" -> {
        attribute.role = Role.ofType("inl_address4");
        return number(attribute, Integer.BYTES, "be");
      }
      case "nla_get_msecs" -> {
        return number(attribute, Long.BYTES, "u");
      }
      case "nla_data", "nlmsg_data", "nlmsg_payload", "nlmsg_attrdata", "nla_get_bitfield32" -> {
        use(attribute);
        attribute.suggest(attribute.parent == null ? Shape.UNKNOWN : Shape.BYTES);
        return new Payload(attribute, name.equals("nlmsg_attrdata") ? -1 : 0, new CType.Opaque());
      }
      case "nla_len" -> {
        return new Read(attribute.size);
      }
      case "nla_type" -> {
        return reading.typeOf(attribute);
      }
      case "nla_find", "nla_find_nested", "nlmsg_find_attr" -> {
        return arguments.getLast() instanceof Known type
            ? new AttributePointer(attribute.child(type.value(), type.name()))
            : Place.UNKNOWN;
      }
      case "nla_get_flag" -> {
        attribute.suggest(Shape.FLAG);
        return new AttributePointer(attribute);
      }
      case "nla_get_in6_addr" -> attribute.role = Role.ofType("inl_address6");
      case "nla_strcmp", "nla_strdup" -> attribute.suggest(Shape.TEXT);
      default -> {}
    }
    return Place.UNKNOWN;
  }

  private Symbolic number(Attribute attribute, int bytes, String kind) {
    use(attribute);
    attribute.suggest(Shape.NUMBER);
    Leaf leaf = attribute.number(0, bytes);
    leaf.bigEndian |= kind.equals("be");
    leaf.signed |= kind.equals("s");
    return new Read(leaf);
  }

  /**
   * A handler that reads an attribute unchecked has a bug, or a caller that checks. So the
   * attribute stays optional.
   */
  private void use(Attribute attribute) {
    if (!attribute.tested && attribute.parent != null) {
      attribute.tested = true;
      reading.trail().avoid(Symbolic.not(new AttributePointer(attribute)));
    }
  }

  private Symbolic parse(int table, int source, int policy) {
    Symbolic parsed =
        argument(source)
            .map(each -> {
              Attribute nest = attributeOf(each);
              if (nest == null) {
                return Place.UNKNOWN;
              }
              use(nest);
              nest.shape = Shape.NEST;
              if (argument(policy) instanceof Place(String name)) {
                reading.policies().apply(caller.unit().types(), name, nest);
              }
              return new Parsed(nest);
            });
    if (table >= 0) {
      String key =
          argument(table) instanceof Place place ? place.key() : caller.key(expression(table));
      reading.trail().write(key, parsed);
    }
    return Known.ZERO;
  }

  private Symbolic copy() {
    Symbolic source =
        argument(1) instanceof AttributePointer(Attribute attribute)
            ? new Payload(attribute, 0, new CType.Opaque())
            : argument(1);
    if (source instanceof Payload payload && argument(0) instanceof Place(String key)) {
      payload.attribute().suggest(Shape.BYTES);
      if (argument(2) instanceof Known size && payload.offset() == 0) {
        payload.attribute().size.named.add(size.value());
      }
      // With a length that varies, the destination may be a union of what it can hold.
      CType target = ExpressionTypes.target(type(0));
      boolean whole = argument(2) instanceof Known size && size.value() == target.size();
      if (whole || target instanceof CType.Int) {
        reading.trail().write(key, Evaluator.view(source, new CType.Pointer(target)));
      }
    }
    return Place.UNKNOWN;
  }

  private Symbolic lacks(CExpression table, CExpression type) {
    return caller.value(new CExpression.Unary("!", new CExpression.Subscript(table, type)));
  }

  private static Symbolic positive(long value) {
    return value > 0 ? Symbolic.of(value) : Place.UNKNOWN;
  }

  private Symbolic argument(int index) {
    return index < arguments.size() ? arguments.get(index) : Place.UNKNOWN;
  }

  private CExpression expression(int index) {
    return index < arguments.size() ? call.arguments().get(index) : new CExpression.Unparsed();
  }

  private CType type(int index) {
    return caller.types().of(expression(index));
  }
}
