package syzdiff.describe.netlink.message;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import syzdiff.describe.c.Arithmetic;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CExpression.Initialiser.Item;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.netlink.message.Symbolic.AttributePointer;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.describe.netlink.message.Symbolic.Parsed;
import syzdiff.describe.netlink.message.Symbolic.Payload;
import syzdiff.describe.netlink.message.Symbolic.Place;
import syzdiff.describe.netlink.message.Symbolic.Read;
import syzdiff.patchfocus.dwarf.CType;

/** Turns the expressions of one call of a function into formulas. */
final class Evaluator {
  /** The name of every error number. Which one it is does not matter. */
  static final String ERRNO = "errno";

  private static final Pattern ERROR_NAME = Pattern.compile("E[A-Z2]{2,}");
  private static final Set<String> COMPARISONS = Set.of("<", ">", "<=", ">=");

  private final HandlerReading reading;
  private final Trail trail;
  private final ExpressionTypes types;
  private final String frame;

  /** {@code frame} sets the variables of this call apart from all others. */
  Evaluator(HandlerReading reading, ExpressionTypes types, String frame) {
    this.reading = reading;
    this.trail = reading.trail();
    this.types = types;
    this.frame = frame;
  }

  CUnit unit() {
    return types.unit();
  }

  ExpressionTypes types() {
    return types;
  }

  void watchTypes(Attribute any, Set<Known> seen) {
    reading.loopTypes().put(any, seen);
  }

  Symbolic condition(CExpression expression) {
    return tested(value(expression));
  }

  private static Symbolic tested(Symbolic value) {
    if (value instanceof AttributePointer(Attribute attribute)) {
      attribute.tested = true;
    }
    return value;
  }

  Symbolic value(CExpression expression) {
    return switch (expression) {
      case CExpression.Name(String name) -> identifier(name);
      case CExpression.Literal(long number) -> Symbolic.of(number);
      case CExpression.Unary(String operator, CExpression operand) -> unary(operator, operand);
      case CExpression.Binary binary -> binary(binary);
      case CExpression.Assign assignment -> assignment(assignment);
      case CExpression.Increment increment -> assignment(increment.asAssign());
      case CExpression.Choice choice -> {
        Symbolic condition = condition(choice.test());
        yield Symbolic.either(
            condition,
            under(condition, () -> value(choice.yes())),
            under(Symbolic.not(condition), () -> value(choice.no())));
      }
      case CExpression.Invocation call -> reading.invoke(this, call);
      case CExpression.Subscript(CExpression array, CExpression index) -> {
        Symbolic at = value(index);
        yield contents(value(array)).map(each -> element(each, at));
      }
      case CExpression.Access(CExpression object, String member) ->
          contents(value(object)).map(each -> member(each, member));
      case CExpression.Cast(CExpression.TypeName type, CExpression operand) ->
          convert(value(operand), types.of(type));
      case CExpression.TypeName type -> Place.UNKNOWN;
      case CExpression.Initialiser list -> Place.UNKNOWN;
      case CExpression.Text text -> Place.UNKNOWN;
      case CExpression.Unparsed unparsed -> Place.UNKNOWN;
    };
  }

  private Symbolic assignment(CExpression.Assign assignment) {
    CExpression target = assignment.target();
    if (!assignment.operator().isEmpty()) {
      return assign(
          target, value(new CExpression.Binary(assignment.operator(), target, assignment.value())));
    }
    return switch (assignment.value()) {
      case CExpression.Initialiser list -> initialise(target, list);
      case CExpression.Cast(var type, CExpression.Initialiser list) -> initialise(target, list);
      default -> assign(target, value(assignment.value()));
    };
  }

  private Symbolic initialise(CExpression target, CExpression.Initialiser list) {
    List<Item> members = list.items().stream().filter(item -> item.member() != null).toList();
    // A struct that others fill in is not known to stay zero.
    if (members.stream().anyMatch(item -> !(item.value() instanceof CExpression.Text))) {
      trail.clear(key(target), types.of(target));
    }
    members.forEach(item -> trail.write(key(target) + "." + item.member(), value(item.value())));
    return Place.UNKNOWN;
  }

  Symbolic assign(CExpression target, Symbolic value) {
    Symbolic viewed = view(value, types.of(target));
    trail.write(key(target), viewed);
    return viewed;
  }

  /** The key of the memory that an expression names, or empty. */
  String key(CExpression target) {
    return switch (target) {
      case CExpression.Name(String name) -> isLocal(name) ? frame + name + " " : name;
      case CExpression.Access(CExpression object, String member) -> within(object, "." + member);
      case CExpression.Unary(String operator, CExpression pointer) when operator.equals("*") ->
          value(pointer) instanceof Place(String key) ? key : "";
      default -> "";
    };
  }

  private String within(CExpression object, String suffix) {
    return value(object) instanceof Place(String key) && !key.isEmpty() ? key + suffix : "";
  }

  private boolean isLocal(String name) {
    return types.variables().containsKey(name);
  }

  private Symbolic identifier(String name) {
    if (isLocal(name)) {
      return trail.read(key(new CExpression.Name(name)));
    } else if (name.equals("NULL") || name.equals("false") || name.equals("true")) {
      return name.equals("true") ? Known.ONE : Known.ZERO;
    }
    if (ERROR_NAME.matcher(name).matches() && !unit().types().constants().containsKey(name)) {
      return new Known(1, ERRNO);
    }
    OptionalLong constant = unit().constant(new CExpression.Name(name));
    if (constant.isPresent()) {
      return new Known(constant.getAsLong(), name);
    }
    // A macro may be made of helpers such as htons, which have a meaning only in a message.
    Optional<Symbolic> macro =
        Character.isLowerCase(name.charAt(0))
            ? Optional.empty()
            : reading.expand(unit(), name, List.of());
    return macro
        .map(value -> value instanceof Known known ? new Known(known.value(), name) : Place.UNKNOWN)
        .orElse(new Place(name));
  }

  private Symbolic unary(String operator, CExpression operand) {
    if (operator.equals("&")) {
      Symbolic value = value(operand);
      return value instanceof Payload ? value : new Place(key(operand));
    }
    Symbolic value = value(operand);
    return switch (operator) {
      case "!" -> Symbolic.not(tested(value));
      case "~" -> Symbolic.apply("^", value, Symbolic.of(-1));
      case "-" ->
          value instanceof Known known
              ? new Known(-known.value(), known.name())
              : Symbolic.apply("-", Known.ZERO, value);
      case "*" ->
          value instanceof Place(String key)
              ? trail.read(key)
              : value.map(each -> element(each, Known.ZERO));
      default -> value;
    };
  }

  private Symbolic binary(CExpression.Binary binary) {
    String operator = binary.operator();
    Symbolic left = tested(value(binary.left()));
    if (operator.equals("&&") || operator.equals("||")) {
      Symbolic needed = operator.equals("&&") ? left : Symbolic.not(left);
      return Symbolic.apply(operator, left, under(needed, () -> condition(binary.right())));
    }
    Symbolic right = value(binary.right());
    if (operator.equals(",")) {
      return right;
    } else if (operator.equals("+") && left instanceof Payload payload) {
      return new Payload(payload.attribute(), -1, new CType.Opaque());
    }
    return combine(operator, left, right);
  }

  /** Applies an operator, and keeps a constant operand as a value to try for the other one. */
  static Symbolic combine(String operator, Symbolic left, Symbolic right) {
    if (right instanceof Known known) {
      learn(operator, left, known);
    } else if (left instanceof Known known) {
      learn(operator, right, known);
    }
    return Symbolic.apply(operator, left, right);
  }

  private static void learn(String operator, Symbolic other, Known constant) {
    long value = constant.value();
    boolean equality = operator.equals("==") || operator.equals("!=");
    if (other instanceof Symbolic.LoopType(Set<Known> seen) && equality) {
      seen.add(constant);
    } else if (other instanceof Symbolic.Either either) {
      learn(operator, either.then(), constant);
      learn(operator, either.otherwise(), constant);
    } else if (other instanceof Symbolic.Operation inner && inner.right() instanceof Known) {
      learn(equality && !inner.operator().equals("&") ? "<" : operator, inner.left(), constant);
    } else if (other instanceof Read(Leaf leaf)) {
      if (equality) {
        (value == 0 && constant.name().isEmpty() ? leaf.edges : leaf.named).add(value);
      } else if (COMPARISONS.contains(operator)) {
        leaf.edges.addAll(List.of(value, value - 1, value + 1));
      } else if (operator.equals("&")) {
        long bits = value < 0 ? ~value : value;
        boolean few = Long.bitCount(bits) <= Byte.SIZE;
        leaf.hasBits |= few;
        for (; few && bits != 0; bits &= bits - 1) {
          leaf.named.add(Long.lowestOneBit(bits));
        }
      }
    }
  }

  private Symbolic under(Symbolic condition, Supplier<Symbolic> value) {
    if (condition.equals(Known.ZERO)) {
      return Place.UNKNOWN;
    }
    PathCondition before = trail.guard;
    trail.guard = before.and(condition);
    Symbolic result = value.get();
    trail.guard = before;
    return result;
  }

  /** What another function has parsed or copied to a place, or else the place itself. */
  Symbolic contents(Symbolic value) {
    return value instanceof Place(String key) && trail.read(key).isPointer()
        ? trail.read(key)
        : value;
  }

  private static Symbolic element(Symbolic array, Symbolic index) {
    if (array instanceof Parsed(Attribute nest)
        && index instanceof Known known
        && known.value() > 0) {
      Attribute child = nest.child(known.value(), known.name());
      child.mentioned = true;
      return new AttributePointer(child);
    } else if (array instanceof Payload payload && index instanceof Known known) {
      CType element = payload.type() instanceof CType.Array all ? all.element() : payload.type();
      return part(payload, known.value() * element.size(), element);
    }
    return Place.UNKNOWN;
  }

  private Symbolic member(Symbolic object, String name) {
    if (object instanceof Place(String key) && !key.isEmpty()) {
      return trail.read(key + "." + name);
    } else if (object instanceof Payload payload && payload.type() instanceof CType.Struct struct) {
      return struct
          .member(name)
          .filter(member -> member.bits() == 0)
          .map(member -> part(payload, member.offset(), member.type()))
          .orElse(Place.UNKNOWN);
    } else if (object instanceof AttributePointer(Attribute attribute)) {
      return switch (name) {
        case "nla_type" -> reading.typeOf(attribute);
        case "nlmsg_type" -> reading.messageType();
        default -> Place.UNKNOWN;
      };
    }
    return Place.UNKNOWN;
  }

  private static Symbolic part(Payload whole, long offset, CType type) {
    if (whole.offset() < 0 || offset < 0 || type instanceof CType.Pointer) {
      return Place.UNKNOWN;
    } else if (!(type instanceof CType.Int || type instanceof CType.Enumeration)) {
      return new Payload(whole.attribute(), whole.offset() + offset, type);
    }
    Leaf leaf =
        whole.attribute().number(whole.offset() + offset, (int) Math.min(type.size(), Long.BYTES));
    leaf.bigEndian |= type instanceof CType.Int number && number.bigEndian();
    return leaf.bytes == type.size() ? new Read(leaf) : Place.UNKNOWN;
  }

  private static Symbolic convert(Symbolic value, CType type) {
    long mask = Arithmetic.mask(type);
    return mask == -1 ? view(value, type) : Symbolic.apply("&", value, Symbolic.of(mask));
  }

  /** Gives a payload the type of the pointer that it is assigned to. */
  static Symbolic view(Symbolic value, CType pointer) {
    if (!value.isPointer()
        || !(pointer instanceof CType.Pointer(CType target))
        || target.size() == 0) {
      return value;
    }
    return value.map(each -> {
      if (!(each instanceof Payload payload)) {
        return each;
      }
      if (target instanceof CType.Struct struct
          && payload.offset() == 0
          && !struct.name().equals("nlattr")) {
        payload.attribute().viewAs(struct);
      }
      return new Payload(payload.attribute(), payload.offset(), target);
    });
  }
}
