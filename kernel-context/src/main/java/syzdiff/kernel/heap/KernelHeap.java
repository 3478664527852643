package syzdiff.kernel.heap;

import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.prog.api.Internal;

/** Reads the heap of guests that run one vmlinux. For one thread at a time. */
@Internal
public final class KernelHeap {
  private static final int SCAN_PAGES = 64;

  /** With four levels of page tables or five, kernel addresses have these bits set. */
  private static final long KERNEL_BITS = 0xff00_0000_0000_0000L;

  private final MemoryLayout layout;
  private final PageWalk pages;
  private final ReferenceCounts references;

  /**
   * @throws UnreadableHeapException if the kernel lacks what that needs
   */
  public KernelHeap(Path vmlinux) {
    KernelBinary binary = KernelBinary.open(vmlinux);
    KernelFacts facts = new KernelFacts(binary);
    require(
        facts.findSymbol("kmemleak_alloc").isEmpty(),
        "the kernel has kmemleak, which looks for leaks in its place");
    require(
        facts.findSymbol("__asan_register_globals").isPresent(),
        "the kernel lacks CONFIG_KASAN_GENERIC, which tells live objects from freed ones");
    require(!binary.debugInfo().units().isEmpty(), "the kernel lacks CONFIG_DEBUG_INFO");
    require(
        facts.findStruct(SlabCaches.FILE, "kmem_cache_cpu").isPresent(),
        "the kernel lacks CONFIG_SLUB, or has CONFIG_SLUB_TINY or CONFIG_DEBUG_INFO_REDUCED");
    layout = new MemoryLayout(binary, facts);
    pages = new PageWalk(facts, new SlabCaches(facts, new StackDepot(binary.symbols(), facts)));
    references = new ReferenceCounts(facts);
  }

  private static void require(boolean met, String otherwise) {
    if (!met) {
      throw new UnreadableHeapException(otherwise);
    }
  }

  /**
   * @throws IOException also if the kernel's structures make no sense, as when it was stopped in
   *     the middle of changing one
   */
  public Census census(PhysicalMemory memory) throws IOException {
    return census(layout.view(memory));
  }

  private Census census(MemoryLayout.View view) throws IOException {
    try {
      Long2ObjectMap<Counted> blocks = pages.blocks(view);
      return new Census(blocks, references.read(view, blocks));
    } catch (IndexOutOfBoundsException e) {
      throw new IOException("a slab cache describes itself wrongly", e);
    }
  }

  /** Searches all memory for pointers to what the kernel has gained since an earlier census. */
  public Map<Counted, Loss> lostSince(Census before, PhysicalMemory memory) throws IOException {
    MemoryLayout.View view = layout.view(memory);
    Census now = census(view);
    Long2LongMap structPages = new Long2LongOpenHashMap();
    for (Long2ObjectMap.Entry<Counted> block : now.blocks().long2ObjectEntrySet()) {
      if (block.getValue() instanceof Counted.Pages) {
        structPages.put(block.getLongKey(), view.structPage(view.frameOf(block.getLongKey())));
      }
    }
    PointerGraph graph = new PointerGraph(before, now, structPages, view.structPageSize());
    long end = view.pageCount();
    for (long frame = 0; frame < end; frame += SCAN_PAGES) {
      scan(view, frame, (int) Math.min(SCAN_PAGES, end - frame) * AddressSpace.PAGE, graph);
    }
    return graph.losses();
  }

  /** KASAN has poisoned free pages and freed objects, whose stale pointers must not count. */
  private static void scan(MemoryLayout.View view, long frame, int length, PointerGraph graph)
      throws IOException {
    if (!view.space().isRam(frame * AddressSpace.PAGE, length)) {
      return;
    }
    long start = view.addressOf(frame);
    ByteBuffer shadow = view.shadow(start, length);
    ByteBuffer bytes = null;
    for (int granule = 0; granule < shadow.limit(); granule++) {
      if (shadow.get(granule) == 0) {
        if (bytes == null) {
          bytes = view.space().physical(frame * AddressSpace.PAGE, length);
        }
        int at = granule * MemoryLayout.GRANULE;
        long word = bytes.getLong(at);
        // The shadow of free memory, which lies in RAM too, is all ones.
        if ((word & KERNEL_BITS) == KERNEL_BITS && word != -1) {
          graph.add(start + at, word);
        }
      }
    }
  }
}
