package syzdiff.prog.program;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Hands out the lowest free addresses, since each page that a program touches costs a fault. */
public final class Allocator {
  private static final int GRANULE = 64;

  private final BitSet taken = new BitSet();

  /** Marks the memory of the call's pointees as taken. */
  public void reserve(Call call) {
    call.forEachArg(arg -> {
      if (arg instanceof PointerArg pointer && pointer.pointee() != null) {
        reserve(pointer.address(), pointer.pointee().size());
      }
    });
  }

  public void reserve(long address, long size) {
    if (DataArea.contains(address, size)) {
      taken.set((int) (address / GRANULE), granules(address + Math.max(1, size)));
    }
  }

  /** Gives each of the call's pointees a new address. */
  public Call place(Call call) {
    return call.withArgs(call.args().stream().map(this::place).toList());
  }

  private Arg place(Arg arg) {
    if (arg.children().isEmpty()) {
      return arg;
    }
    Arg placed =
        arg instanceof PointerArg pointer
            ? pointer.withAddress(allocate(pointer.children().getFirst()))
            : arg;
    List<Arg> children = new ArrayList<>(arg.children());
    children.replaceAll(this::place);
    return placed.withChildren(children);
  }

  /** Finds room for a pointee. When the area is full, it starts over and pointees overlap. */
  public long allocate(Arg pointee) {
    return allocate(pointee, 0);
  }

  /** Likewise, but passes over all room below the address {@code from}. */
  public long allocate(Arg pointee, long from) {
    int length = granules(Math.clamp(pointee.size(), 1, DataArea.SIZE));
    int step = granules(pointee.type().alignment());
    int start = granules(from);
    while (true) {
      start = Math.ceilDiv(taken.nextClearBit(start), step) * step;
      int obstacle = taken.nextSetBit(start);
      if (obstacle < 0 || obstacle >= start + length) {
        break;
      }
      start = obstacle;
    }
    if (start + length > granules(DataArea.SIZE)) {
      taken.clear();
      start = 0;
    }
    taken.set(start, start + length);
    return (long) start * GRANULE;
  }

  private static int granules(long bytes) {
    return (int) Math.ceilDiv(bytes, GRANULE);
  }
}
