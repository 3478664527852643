package syzdiff.prog.program;

import java.util.List;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Type;

/** A value of a type: a call's argument, or a part of one. */
public sealed interface Arg
    permits NumberArg, ResourceArg, PointerArg, VmaArg, DataArg, StructArg, ArrayArg, UnionArg {
  Type type();

  Direction direction();

  /** Bytes in memory, with padding. For a bitfield, the size of its storage unit. */
  default long size() {
    return type().size();
  }

  /** The fields, the elements, the chosen option or the pointee. */
  default List<Arg> children() {
    return List.of();
  }

  /** This argument with its {@link #children} replaced. */
  default Arg withChildren(List<Arg> children) {
    return this;
  }
}
