package syzdiff.describe.netlink.message;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.dwarf.CType;

/** What is known so far about a netlink attribute, or about a whole message as their root. */
final class Attribute {
  enum Shape {
    UNKNOWN,
    FLAG,
    NUMBER,
    TEXT,
    BYTES,
    NEST,
    REJECTED
  }

  final @Nullable Attribute parent;
  final long number;
  final Map<Long, Attribute> children = new TreeMap<>();
  final Leaf presence = new Leaf(this, 1);
  final Leaf size = new Leaf(this, Short.BYTES);

  /** The numbers in its payload, by their offsets. */
  final Map<Long, Leaf> numbers = new TreeMap<>();

  /** Its enum constant, or empty. */
  String name;

  Shape shape = Shape.UNKNOWN;

  /** Its payload, or in a nest the header before the attributes. */
  CType.@Nullable Struct struct;

  /** Whether the handler loops over attributes, so that each of several counts. */
  boolean repeated;

  /** Whether the handler's code names it, and not only a policy. */
  boolean mentioned;

  /** Whether the handler has asked if it is there. */
  boolean tested;

  Role role = Role.NONE;

  Attribute(@Nullable Attribute parent, long number, String name) {
    this.parent = parent;
    this.number = number;
    this.name = name;
  }

  Attribute child(long childNumber, String childName) {
    Attribute child = children.computeIfAbsent(childNumber, n -> new Attribute(this, n, ""));
    child.name = child.name.isEmpty() ? childName : child.name;
    shape = Shape.NEST;
    return child;
  }

  Leaf number(long offset, int bytes) {
    return numbers.computeIfAbsent(offset, at -> new Leaf(this, bytes));
  }

  /** The first statement about its shape stands, and a policy comes before the code. */
  void suggest(Shape seen) {
    shape = shape == Shape.UNKNOWN ? seen : shape;
  }

  /** A handler may view a payload as an old struct and as a longer new one. */
  void viewAs(CType.Struct view) {
    if (shape != Shape.NUMBER && (struct == null || struct.size() < view.size())) {
      struct = view;
    }
  }

  int depth() {
    return parent == null ? 0 : parent.depth() + 1;
  }

  boolean isPresent(long[] sample) {
    return presence.in(sample) != 0 && (parent == null || parent.isPresent(sample));
  }

  boolean isWithin(Attribute top) {
    return equals(top) || (parent != null && parent.isWithin(top));
  }
}
