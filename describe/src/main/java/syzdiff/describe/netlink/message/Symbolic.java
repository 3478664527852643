package syzdiff.describe.netlink.message;

import java.util.Set;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;
import syzdiff.describe.c.Arithmetic;
import syzdiff.patchfocus.dwarf.CType;

/** The value of a C expression in terms of a message. */
sealed interface Symbolic {
  /** What a formula gives when the message alone does not decide it. */
  long NO_VALUE = Long.MIN_VALUE + 1;

  /** Larger formulas count as unknown, since they share parts and can grow exponentially. */
  int MAX_WEIGHT = 400;

  /** The operator whose right operand stands in where the left one has no value. */
  String ASSUMED = "?:";

  /** {@code name} is that of its constant, or empty. */
  record Known(long value, String name) implements Symbolic {
    static final Symbolic ZERO = new Known(0, "");
    static final Symbolic ONE = new Known(1, "");
  }

  /** Memory of the kernel's, or a pointer to it, named by the path that leads there. */
  record Place(String key) implements Symbolic {
    static final Symbolic UNKNOWN = new Place("");
  }

  record Read(Leaf leaf) implements Symbolic {}

  /** A pointer to an attribute, which is null if the message lacks it. */
  record AttributePointer(Attribute attribute) implements Symbolic {}

  /** The array that a nest was parsed into. */
  record Parsed(Attribute nest) implements Symbolic {}

  /** A part of a payload, or a pointer to it. The offset is negative if it is not known. */
  record Payload(Attribute attribute, long offset, CType type) implements Symbolic {}

  /** The type of a loop's attribute, which notes the constants that it is compared with. */
  record LoopType(Set<Known> seen) implements Symbolic {}

  record Operation(String operator, Symbolic left, Symbolic right, int weight)
      implements Symbolic {}

  record Either(Symbolic condition, Symbolic then, Symbolic otherwise, int weight)
      implements Symbolic {}

  static Symbolic of(long value) {
    return new Known(value, "");
  }

  static Symbolic not(Symbolic operand) {
    return apply("==", operand, Known.ZERO);
  }

  static Symbolic apply(String operator, Symbolic left, Symbolic right) {
    int weight = left.weight() + right.weight();
    Symbolic whole = new Operation(operator, left, right, weight + 1);
    if (weight > 0) {
      return weight > MAX_WEIGHT ? Place.UNKNOWN : whole;
    }
    long value = whole.in(new long[0]);
    return value == NO_VALUE ? Place.UNKNOWN : of(value);
  }

  static Symbolic either(Symbolic condition, Symbolic then, Symbolic otherwise) {
    if (condition instanceof Known known) {
      return known.value() != 0 ? then : otherwise;
    } else if (!condition.dependsOnMessage()) {
      return then.dependsOnMessage()
          ? then
          : otherwise.dependsOnMessage() ? otherwise : Place.UNKNOWN;
    } else if (then instanceof Place && otherwise instanceof Place) {
      return then.equals(otherwise) ? then : Place.UNKNOWN;
    }
    int weight = condition.weight() + then.weight() + otherwise.weight();
    return weight > MAX_WEIGHT ? Place.UNKNOWN : new Either(condition, then, otherwise, weight);
  }

  /** About the number of its parts, and 0 if it does not depend on the message. */
  default int weight() {
    return this instanceof Known || this instanceof Place ? 0 : 1;
  }

  default boolean dependsOnMessage() {
    return weight() > 0;
  }

  /** Applies a step to each alternative. */
  default Symbolic map(UnaryOperator<Symbolic> step) {
    return this instanceof Either e
        ? either(e.condition(), e.then().map(step), e.otherwise().map(step))
        : step.apply(this);
  }

  /** Whether it may point into the message. */
  default boolean isPointer() {
    return this instanceof Either e
        ? e.then().isPointer() || e.otherwise().isPointer()
        : this instanceof AttributePointer || this instanceof Parsed || this instanceof Payload;
  }

  /** Its value for a sample, or {@link #NO_VALUE}. A pointer gives 0 or 1. */
  default long in(long[] sample) {
    return switch (this) {
      case Operation o -> compute(o, sample);
      case Known known -> known.value();
      case Read(Leaf leaf) -> leaf.owner.isPresent(sample) ? leaf.in(sample) : NO_VALUE;
      case AttributePointer(Attribute attribute) -> presence(attribute, sample);
      case Either e -> {
        long condition = e.condition().in(sample);
        yield condition == NO_VALUE
            ? NO_VALUE
            : (condition != 0 ? e.then() : e.otherwise()).in(sample);
      }
      case Parsed(Attribute nest) -> presence(nest, sample);
      case Payload payload -> 1;
      case Place place -> NO_VALUE;
      case LoopType type -> NO_VALUE;
    };
  }

  /** Adds the leaves that it depends on. */
  default void addLeaves(Set<Leaf> leaves) {
    Attribute owner = null;
    if (this instanceof Operation o) {
      o.left().addLeaves(leaves);
      o.right().addLeaves(leaves);
    } else if (this instanceof Either e) {
      e.condition().addLeaves(leaves);
      e.then().addLeaves(leaves);
      e.otherwise().addLeaves(leaves);
    } else if (this instanceof Read(Leaf leaf)) {
      leaves.add(leaf);
      owner = leaf.owner;
    } else if (this instanceof AttributePointer(Attribute attribute)) {
      owner = attribute;
    } else if (this instanceof Parsed(Attribute nest)) {
      owner = nest;
    }
    for (; owner != null; owner = owner.parent) {
      leaves.add(owner.presence);
    }
  }

  private static long presence(Attribute attribute, long[] sample) {
    return attribute.isPresent(sample) ? attribute.presence.in(sample) : 0;
  }

  private static long compute(Operation operation, long[] sample) {
    String operator = operation.operator();
    long a = operation.left().in(sample);
    long b = operation.right().in(sample);
    if (operator.equals(ASSUMED)) {
      return a == NO_VALUE ? b : a;
    } else if (operator.equals("&&") && (a == 0 || b == 0)) {
      return 0;
    } else if (operator.equals("||") && ((a != 0 && a != NO_VALUE) || (b != 0 && b != NO_VALUE))) {
      return 1;
    } else if (a == NO_VALUE || b == NO_VALUE) {
      return NO_VALUE;
    }
    LongBinaryOperator arithmetic = Arithmetic.binary(operator);
    if (arithmetic != null) {
      boolean undefined = b == 0 && (operator.equals("/") || operator.equals("%"));
      return undefined ? NO_VALUE : arithmetic.applyAsLong(a, b);
    }
    return switch (operator) {
      case "min" -> Math.min(a, b);
      case "max" -> Math.max(a, b);
      case "fls" -> Long.SIZE - Long.numberOfLeadingZeros(a);
      case "hweight" -> Long.bitCount(a);
      default -> NO_VALUE;
    };
  }
}
