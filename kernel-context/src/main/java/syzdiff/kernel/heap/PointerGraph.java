package syzdiff.kernel.heap;

import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes every pointer in a kernel's memory, and says what is lost of all that the kernel has gained
 * between two censuses. Any word that looks like a pointer counts, so errors only hide losses.
 */
final class PointerGraph {
  /** Pointers to a struct may carry flags in these bits. */
  private static final long TAG_BITS = 7;

  private static final class Block {
    final Counted kind;
    final List<Block> targets = new ArrayList<>();
    boolean reached;
    boolean pointedTo;

    Block(Counted kind) {
      this.kind = kind;
    }
  }

  /**
   * @param isStructPage a page is also known by the address of its struct page
   */
  private record Extent(Block block, long end, boolean isStructPage) {}

  private static final class Gain {
    final Census.Counter counter;
    final long references;
    long pointers;

    Gain(Census.Counter counter, long references) {
      this.counter = counter;
      this.references = references;
    }
  }

  private final List<Block> blocks = new ArrayList<>();
  private final NavigableMap<Long, Extent> extents = new TreeMap<>();
  private final List<Gain> gains = new ArrayList<>();
  private final Long2ObjectMap<Gain> gainsByPointer = new Long2ObjectOpenHashMap<>();

  /**
   * @param structPage from the address of a page to that of its struct page
   */
  PointerGraph(Census before, Census after, LongUnaryOperator structPage, int structPageSize) {
    for (Long2ObjectMap.Entry<Counted> each : after.blocks().long2ObjectEntrySet()) {
      long address = each.getLongKey();
      if (!each.getValue().equals(before.blocks().get(address))) {
        Block block = new Block(each.getValue());
        blocks.add(block);
        if (block.kind instanceof Counted.SlabObjects objects) {
          extents.put(address, new Extent(block, address + objects.size(), false));
        } else {
          extents.put(address, new Extent(block, address + AddressSpace.PAGE, false));
          long struct = structPage.applyAsLong(address);
          extents.put(struct, new Extent(block, struct + structPageSize, true));
        }
      }
    }
    Long2LongMap earlier = new Long2LongOpenHashMap();
    before.counters().forEach(counter -> earlier.put(counter.address(), counter.value()));
    for (Census.Counter counter : after.counters()) {
      Gain gain = new Gain(counter, counter.value() - earlier.get(counter.address()));
      if (gain.references > 0) {
        gains.add(gain);
        gainsByPointer.put(counter.address(), gain);
        gainsByPointer.put(counter.handle(), gain);
      }
    }
  }

  /** Notes that the word at {@code place} holds {@code pointer}. */
  void add(long place, long pointer) {
    Gain gain = gainsByPointer.get(pointer & ~TAG_BITS);
    if (gain != null
        && (place < gain.counter.address()
            || place >= gain.counter.address() + gain.counter.size())) {
      gain.pointers++;
    }
    Extent target = extentAt(pointer);
    // The odd pointers to a struct page are those of its own tail pages.
    if (target == null || (target.isStructPage() && (pointer & 1) != 0)) {
      return;
    }
    Extent source = extentAt(place);
    if (source != null && source.block().equals(target.block())) {
      return;
    }
    target.block().pointedTo = true;
    // A page may be known by its number alone, so what it points to is never taken for lost.
    if (source == null || source.block().kind instanceof Counted.Pages) {
      target.block().reached = true;
    } else {
      source.block().targets.add(target.block());
    }
  }

  private @Nullable Extent extentAt(long address) {
    Map.Entry<Long, Extent> below = extents.floorEntry(address);
    return below != null && address < below.getValue().end() ? below.getValue() : null;
  }

  Map<Counted, Loss> losses() {
    Deque<Block> open = new ArrayDeque<>(blocks.stream().filter(block -> block.reached).toList());
    while (!open.isEmpty()) {
      for (Block target : open.remove().targets) {
        if (!target.reached) {
          target.reached = true;
          open.add(target);
        }
      }
    }
    Map<Counted, Loss> losses = new HashMap<>();
    for (Block block : blocks) {
      if (!block.reached) {
        losses.merge(block.kind, new Loss(1, block.pointedTo ? 0 : 1), Loss::plus);
      }
    }
    for (Gain gain : gains) {
      long unheld = Math.min(gain.references, gain.counter.value() - gain.pointers);
      if (unheld > 0) {
        losses.merge(gain.counter.kind(), new Loss(unheld, unheld), Loss::plus);
      }
    }
    return losses;
  }
}
