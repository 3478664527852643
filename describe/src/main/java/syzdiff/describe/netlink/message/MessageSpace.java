package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.describe.netlink.message.Attribute.Shape;
import syzdiff.describe.netlink.message.StructLayout.Slot;
import syzdiff.patchfocus.dwarf.CType;

/** All the choices that a message has, each with the values to try, once the roles are applied. */
final class MessageSpace {
  private static final int MAX_BYTES = 2048;
  private static final int MAX_SORTS_OF_ITEMS = 3;

  private final Roles roles;
  private final int family;
  private final List<Leaf> leaves = new ArrayList<>();
  private final Map<Attribute, StructLayout> layouts = new HashMap<>();

  MessageSpace(Attribute root, List<Refusal> refusals, Roles roles, int family) {
    this.roles = roles;
    this.family = family;
    add(root);
    for (Refusal refusal : refusals) {
      refusal.leaves().forEach(leaf -> leaf.refusals.add(refusal));
    }
  }

  List<Leaf> leaves() {
    return leaves;
  }

  Optional<StructLayout> layout(Attribute attribute) {
    return Optional.ofNullable(layouts.get(attribute));
  }

  /** The sample in which each leaf has its first candidate. */
  long[] ordinary() {
    return leaves.stream().mapToLong(leaf -> leaf.candidates.getFirst()).toArray();
  }

  private void add(Attribute attribute) {
    Role named = roles.of(attribute.name, family);
    attribute.role =
        named.type().isEmpty() && !attribute.role.type().isEmpty() ? attribute.role : named;
    Role.Presence presence =
        attribute.shape == Shape.REJECTED ? Role.Presence.NEVER : named.presence();
    if (presence == Role.Presence.FREE && isFirstOfShortList(attribute)) {
      presence = Role.Presence.USUALLY;
    }
    choose(
        attribute.presence,
        switch (attribute.parent == null ? Role.Presence.ALWAYS : presence) {
          case FREE -> List.of(0L, 1L);
          case USUALLY -> List.of(1L, 0L);
          case ALWAYS -> List.of(1L);
          case NEVER -> List.of(0L);
        });
    if (!attribute.role.type().isEmpty()) {
      return;
    }
    CType.Struct struct = attribute.struct;
    if (struct != null && !roles.of(struct.name(), family).type().isEmpty()) {
      attribute.role = roles.of(struct.name(), family);
    } else if (struct != null) {
      addStruct(attribute, struct);
    } else if (attribute.shape == Shape.BYTES || isSizeRead(attribute)) {
      addBytes(attribute);
    } else if (attribute.parent != null
        && (attribute.shape == Shape.NUMBER || attribute.shape == Shape.UNKNOWN)) {
      attribute.shape = Shape.NUMBER;
      Leaf number = attribute.number(0, Integer.BYTES);
      addNumber(number, attribute.role, 1);
      choose(attribute.size, List.of((long) number.bytes));
    }
    attribute.children.values().forEach(this::add);
  }

  /** A handler that loops over a few sorts of items has nothing to do without one. */
  private static boolean isFirstOfShortList(Attribute attribute) {
    Attribute list = attribute.parent;
    return attribute.repeated
        && list != null
        && list.children.size() <= MAX_SORTS_OF_ITEMS
        && list.children.keySet().iterator().next() == attribute.number;
  }

  private static boolean isSizeRead(Attribute attribute) {
    return attribute.shape == Shape.UNKNOWN
        && !(attribute.size.named.isEmpty() && attribute.size.edges.isEmpty());
  }

  private void addStruct(Attribute attribute, CType.Struct struct) {
    StructLayout layout = new StructLayout(struct, name -> roles.of(name, family));
    layouts.put(attribute, layout);
    for (Slot slot : layout.slots()) {
      CType type = ExpressionTypes.target(slot.type());
      if (slot.role().type().isEmpty()) {
        Leaf leaf = attribute.number(slot.offset(), (int) Math.min(type.size(), Long.BYTES));
        leaf.bigEndian |= type instanceof CType.Int number && number.bigEndian();
        leaf.signed |= type instanceof CType.Int number && number.signed();
        addNumber(leaf, slot.role(), 0);
      }
    }
    if (attribute.shape != Shape.NEST) {
      choose(attribute.size, List.of(layout.size()));
    }
  }

  private void addBytes(Attribute attribute) {
    attribute.shape = Shape.BYTES;
    Leaf size = attribute.size;
    boolean bounded = size.max <= MAX_BYTES && size.named.isEmpty();
    long ordinary = size.min > 0 ? size.min : bounded && size.max <= 16 ? size.max : Integer.BYTES;
    size.max = Math.min(size.max, MAX_BYTES);
    size.min = Math.clamp(size.min, 0, size.max);
    size.settle(size.named.stream().findFirst().orElse(ordinary));
    choose(size, size.candidates);
    Leaf first = attribute.numbers.get(0L);
    if (first != null) {
      addNumber(first, attribute.role, 1);
    }
  }

  private void addNumber(Leaf leaf, Role role, long ordinary) {
    leaf.role =
        leaf.isDeviceIndex && role.values().isEmpty() ? roles.of(Roles.DEVICE, family) : role;
    leaf.settle(ordinary);
    choose(leaf, leaf.candidates);
  }

  private void choose(Leaf leaf, List<Long> candidates) {
    leaf.candidates = candidates;
    leaf.index = leaves.size();
    leaves.add(leaf);
  }
}
