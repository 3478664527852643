package syzdiff.patchfocus.binary;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.List;

/** Cuts a function into blocks. An instruction that ends one is named by the address after it. */
final class BlockBuilder {
  /** How a block ends, if it does not simply go on to the next. */
  enum Ending {
    JUMPS,
    LEAVES,
    MAY_LEAVE,
    /**
     * WARN and BUG are the same instruction; only the code after a WARN is reached no other way.
     */
    TRAPS,
    /** Taken to lead to every block that has no other way in. */
    UNKNOWN
  }

  private static final int[] NONE = {};

  private final List<Symbol> parts;
  private final LongSet leaders = new LongOpenHashSet();
  private final LongArrayList jumps = new LongArrayList();
  private final LongArrayList pointList = new LongArrayList();
  private final Long2ObjectMap<Ending> endings = new Long2ObjectOpenHashMap<>();
  private boolean pointSinceBranch;

  BlockBuilder(List<Symbol> parts) {
    this.parts = parts;
    parts.forEach(part -> leaders.add(part.address()));
  }

  boolean contains(long address) {
    return parts.getFirst().contains(address) || parts.getLast().contains(address);
  }

  void jump(long next, long target) {
    jumps.add(next);
    jumps.add(target);
    leaders.add(target);
    cut(next);
  }

  void end(long next, Ending ending) {
    endings.put(next, ending);
    cut(next);
  }

  void point(long call, long point) {
    if (pointSinceBranch) {
      leaders.add(call);
    }
    pointSinceBranch = true;
    pointList.add(point);
  }

  private void cut(long next) {
    pointSinceBranch = false;
    if (contains(next)) {
      leaders.add(next);
    }
  }

  ControlFlow build(Symbol function, List<Site> sites) {
    long[] starts = leaders.toLongArray();
    Arrays.sort(starts);
    int size = starts.length;
    ControlFlow flow =
        new ControlFlow(
            function,
            starts,
            new long[size],
            new long[size],
            new boolean[size],
            new int[size][],
            new int[size][],
            sites);
    Arrays.fill(flow.successors(), NONE);
    Arrays.fill(flow.predecessors(), NONE);
    for (int block = 0; block < size; block++) {
      Symbol part = parts.getFirst().contains(starts[block]) ? parts.getFirst() : parts.getLast();
      flow.ends()[block] = block + 1 < size ? Math.min(starts[block + 1], part.end()) : part.end();
    }
    pointList.forEach(point -> flow.points()[flow.blockAt(point - 1)] = point);
    for (int i = 0; i < jumps.size(); i += 2) {
      link(flow, flow.blockAt(jumps.getLong(i) - 1), flow.blockAt(jumps.getLong(i + 1)));
    }
    for (int block = 0; block < size; block++) {
      fallThrough(flow, block);
    }
    if (endings.containsValue(Ending.UNKNOWN)) {
      adoptOrphans(flow);
    }
    return flow;
  }

  private void fallThrough(ControlFlow flow, int block) {
    Ending ending = endings.get(flow.ends()[block]);
    flow.leaves()[block] =
        ending == Ending.LEAVES || ending == Ending.MAY_LEAVE || ending == Ending.UNKNOWN;
    int next = block + 1;
    if (next < flow.size()
        && flow.starts()[next] == flow.ends()[block]
        && (ending == null
            || ending == Ending.MAY_LEAVE
            || (ending == Ending.TRAPS && flow.predecessors()[next].length == 0))) {
      link(flow, block, next);
    }
  }

  private void adoptOrphans(ControlFlow flow) {
    int[] unknown =
        endings.long2ObjectEntrySet().stream()
            .filter(ending -> ending.getValue() == Ending.UNKNOWN)
            .mapToInt(ending -> flow.blockAt(ending.getLongKey() - 1))
            .toArray();
    for (int block = 0; block < flow.size(); block++) {
      if (flow.predecessors()[block].length == 0 && block != flow.entry()) {
        for (int from : unknown) {
          link(flow, from, block);
        }
      }
    }
  }

  private static void link(ControlFlow flow, int from, int to) {
    if (from < 0 || to < 0) {
      return;
    }
    for (int known : flow.successors()[from]) {
      if (known == to) {
        return;
      }
    }
    flow.successors()[from] = append(flow.successors()[from], to);
    flow.predecessors()[to] = append(flow.predecessors()[to], from);
  }

  private static int[] append(int[] blocks, int block) {
    int[] longer = Arrays.copyOf(blocks, blocks.length + 1);
    longer[blocks.length] = block;
    return longer;
  }
}
