package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import syzdiff.patchfocus.dwarf.CType;

/** A struct as a flat list of members. What they leave out is zeros. */
final class StructLayout {
  /** What a flexible array of numbers gets. */
  private static final int FLEXIBLE_BYTES = 16;

  /**
   * @param type an integer, an array of integers, or any type if the role has one to stand in
   */
  record Slot(String name, long offset, long size, CType type, Role role) {}

  private final Function<String, Role> roles;
  private final List<Slot> slots = new ArrayList<>();
  private final long size;
  private long end;

  StructLayout(CType.Struct struct, Function<String, Role> roles) {
    this.roles = roles;
    add("", struct.name(), 0, struct);
    size = Math.max(struct.size(), end);
  }

  List<Slot> slots() {
    return slots;
  }

  long size() {
    return size;
  }

  /** {@code key} is the innermost struct's tag and the member's name. */
  private void add(String name, String key, long offset, CType type) {
    Role role = roles.apply(key);
    if (type instanceof CType.Struct struct && role.type().isEmpty()) {
      role = roles.apply(struct.name());
    }
    if (offset < end) {
      return; // Of a union, the first member counts.
    } else if (!role.type().isEmpty() && type.size() > 0) {
      append(new Slot(name, offset, type.size(), type, role));
    } else if (type instanceof CType.Struct struct) {
      for (CType.Member member : struct.namedMembers()) {
        if (member.bits() == 0) {
          String inner = name.isEmpty() ? member.name() : name + "_" + member.name();
          add(inner, struct.name() + "." + member.name(), offset + member.offset(), member.type());
        }
      }
    } else if (type instanceof CType.Array(CType.Struct element, long count)) {
      for (int i = 0; i < FunctionWalk.ELEMENTS && (count == 0 || i < count); i++) {
        add(name + i, key, offset + i * element.size(), element);
      }
    } else if (type instanceof CType.Array(CType.Int element, long count)) {
      append(new Slot(name, offset, count == 0 ? FLEXIBLE_BYTES : type.size(), type, role));
    } else if (type instanceof CType.Int || type instanceof CType.Enumeration) {
      append(new Slot(name, offset, type.size(), type, role));
    }
  }

  private void append(Slot slot) {
    slots.add(slot);
    end = slot.offset() + slot.size();
  }
}
