package syzdiff.prog.program;

import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.PointerType;

/**
 * A pointer.
 *
 * @param address an offset into the {@link DataArea}; with no pointee, 0 to -4 for one of its
 *     special pointers
 * @param pointee of the type's element, or if squashed of {@link AnyTypes#ARRAY}
 */
public record PointerArg(PointerType type, Direction direction, long address, @Nullable Arg pointee)
    implements Arg {

  public static PointerArg nil(PointerType type, Direction direction) {
    return new PointerArg(type, direction, 0, null);
  }

  public boolean isSpecial() {
    return pointee == null;
  }

  public boolean isSquashed() {
    return pointee instanceof ArrayArg array && array.type().equals(AnyTypes.ARRAY);
  }

  /** The value that the kernel sees. */
  public long guestAddress() {
    return isSpecial() ? DataArea.specialPointer(address) : DataArea.GUEST_BASE + address;
  }

  public PointerArg withAddress(long newAddress) {
    return new PointerArg(type, direction, newAddress, pointee);
  }

  public PointerArg withPointee(Arg newPointee) {
    return new PointerArg(type, direction, address, newPointee);
  }

  @Override
  public List<Arg> children() {
    return pointee == null ? List.of() : List.of(pointee);
  }

  @Override
  public Arg withChildren(List<Arg> children) {
    return withPointee(children.getFirst());
  }
}
