package syzdiff.kernel.heap;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import syzdiff.prog.api.Internal;

/** What a kernel held at one moment. */
@Internal
public final class Census {
  /**
   * The reference count of one struct.
   *
   * @param handle the address that its users hold, which may lie inside it
   */
  record Counter(Counted.References kind, long address, long size, long handle, long value) {}

  private final Long2ObjectMap<Counted> blocks;
  private final List<Counter> counters;
  private final Map<Counted, Long> counts = new HashMap<>();

  Census(Long2ObjectMap<Counted> blocks, List<Counter> counters) {
    this.blocks = blocks;
    this.counters = counters;
    // Hashing a stack for each of 100,000 objects would take longer than reading them.
    IdentityHashMap<Counted, Long> byInstance = new IdentityHashMap<>();
    blocks.values().forEach(kind -> byInstance.merge(kind, 1L, Long::sum));
    byInstance.forEach((kind, count) -> counts.merge(kind, count, Long::sum));
    counters.forEach(counter -> counts.merge(counter.kind(), counter.value(), Long::sum));
  }

  public Map<Counted, Long> counts() {
    return counts;
  }

  /** How many objects and pages there are. */
  public int size() {
    return blocks.size();
  }

  /** Objects and pages, by their addresses in the direct map. */
  Long2ObjectMap<Counted> blocks() {
    return blocks;
  }

  List<Counter> counters() {
    return counters;
  }
}
