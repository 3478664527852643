package syzdiff.prog.program;

import syzdiff.prog.types.Direction;
import syzdiff.prog.types.VmaType;

/**
 * A range of pages.
 *
 * @param address an offset into the {@link DataArea}; with length 0, one of its special pointers
 * @param length in bytes
 */
public record VmaArg(VmaType type, Direction direction, long address, long length) implements Arg {
  public boolean isSpecial() {
    return length == 0 && DataArea.isSpecialPointer(address);
  }

  /** The value that the kernel sees. */
  public long guestAddress() {
    return isSpecial() ? DataArea.specialPointer(address) : DataArea.GUEST_BASE + address;
  }
}
