package syzdiff.kernel.heap;

import static syzdiff.kernel.heap.KernelFacts.member;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import syzdiff.patchfocus.dwarf.CType;

/** Goes through every struct page, since SLUB keeps no list of its full slabs. */
final class PageWalk {
  private static final Counted PAGES = new Counted.Pages();

  /** In {@code page_type}, of a page that has no type and that no process has mapped. */
  private static final int NO_TYPE = -1;

  private final SlabCaches caches;
  private final int compoundHead;
  private final int mapping;
  private final int pageType;
  private final int references;
  private final int slabCache;
  private final int freeList;
  private final KernelFacts.Place objects;
  private final long reservedFlag;

  /** Zero since Linux 6.10, where a slab has a page type. */
  private final long slabFlag;

  PageWalk(KernelFacts facts, SlabCaches caches) {
    this.caches = caches;
    CType.Struct page = facts.struct(SlabCaches.FILE, "page");
    compoundHead = member(page, "compound_head").offset();
    mapping = member(page, "mapping").offset();
    pageType = member(page, "page_type").offset();
    references = member(page, "_refcount").offset();
    CType.Struct slab = facts.struct(SlabCaches.FILE, "slab");
    slabCache = member(slab, "slab_cache").offset();
    freeList = member(slab, "freelist").offset();
    objects = member(slab, "objects");
    CType.Enumeration flags =
        facts
            .unit(SlabCaches.FILE)
            .flatMap(unit -> unit.enumerationOf("PG_reserved"))
            .orElseThrow(() -> KernelFacts.unknown("enum pageflags"));
    reservedFlag = flag(flags, "PG_reserved");
    slabFlag = flag(flags, "PG_slab");
  }

  private static long flag(CType.Enumeration flags, String name) {
    return Optional.ofNullable(flags.constants().get(name)).map(bit -> 1L << bit).orElse(0L);
  }

  /** Every live slab object and every page of the kernel's own, by its address. */
  Long2ObjectMap<Counted> blocks(MemoryLayout.View view) throws IOException {
    Long2ObjectMap<SlabCaches.Cache> known = caches.read(view);
    Long2ObjectMap<Counted> blocks = new Long2ObjectOpenHashMap<>();
    int size = view.structPageSize();
    long end = view.pageCount();
    // A whole section's array would be a humongous object to the garbage collector.
    int chunk = MemoryLayout.SECTION_PAGES / 16;
    for (long first = 0; first < end; first += chunk) {
      long array = view.structPage(first);
      if (array != 0) {
        int count = (int) Math.min(chunk, end - first);
        ByteBuffer pages = view.space().bytes(array, count * size);
        for (int i = 0; i < count; i++) {
          add(view, known, first + i, pages, i * size, blocks);
        }
      }
    }
    return blocks;
  }

  private void add(
      MemoryLayout.View view,
      Long2ObjectMap<SlabCaches.Cache> known,
      long frame,
      ByteBuffer pages,
      int at,
      Long2ObjectMap<Counted> blocks)
      throws IOException {
    long flags = pages.getLong(at);
    // KFENCE's pool is reserved, and only looks like slabs.
    if ((flags & reservedFlag) != 0 || (pages.getLong(at + compoundHead) & 1) != 0) {
      return;
    }
    boolean typed = pages.getInt(at + pageType) != NO_TYPE;
    if (slabFlag == 0 ? typed : (flags & slabFlag) != 0) {
      SlabCaches.Cache cache = known.get(pages.getLong(at + slabCache));
      if (cache != null) {
        int count = objects.bitsOf(pages.getInt(at + objects.wordOffset()));
        cache.addLive(frame, count, pages.getLong(at + freeList), blocks);
      }
    } else if (!typed && pages.getInt(at + references) > 0 && pages.getLong(at + mapping) == 0) {
      blocks.put(view.addressOf(frame), PAGES);
    }
  }
}
