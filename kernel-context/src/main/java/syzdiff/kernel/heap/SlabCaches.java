package syzdiff.kernel.heap;

import static syzdiff.kernel.heap.KernelFacts.member;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import syzdiff.patchfocus.dwarf.CType;

/** SLUB's caches, and the live objects in their slabs. */
final class SlabCaches {
  static final String FILE = "mm/slub.c";

  private static final int MAX_NAME = 48;

  /** The largest block that the page allocator has. */
  private static final int MAX_SLAB_BYTES = 8 << 20;

  private final StackDepot depot;
  private final long allCaches;
  private final int list;
  private final int name;
  private final int stride;
  private final int objectSize;
  private final int leftPadding;
  private final int freePointer;
  private final int allocationRecord;
  private final Optional<KernelFacts.Place> secret;
  private final int cpuSlab;
  private final int cpuFreeList;
  private final int stackHandle;

  SlabCaches(KernelFacts facts, StackDepot depot) {
    this.depot = depot;
    allCaches = facts.symbol("slab_caches").address();
    CType.Struct cache = facts.struct(FILE, "kmem_cache");
    list = member(cache, "list").offset();
    name = member(cache, "name").offset();
    stride = member(cache, "size").offset();
    objectSize = member(cache, "object_size").offset();
    leftPadding = member(cache, "red_left_pad").offset();
    freePointer = member(cache, "offset").offset();
    allocationRecord = member(cache, "kasan_info.alloc_meta_offset").offset();
    secret = KernelFacts.findMember(cache, "random");
    cpuSlab = member(cache, "cpu_slab").offset();
    cpuFreeList = member(facts.struct(FILE, "kmem_cache_cpu"), "freelist").offset();
    stackHandle =
        member(facts.struct("mm/kasan/generic.c", "kasan_alloc_meta"), "alloc_track.stack")
            .offset();
  }

  /** By the address of each struct kmem_cache. */
  Long2ObjectMap<Cache> read(MemoryLayout.View view) throws IOException {
    Long2ObjectMap<Cache> caches = new Long2ObjectOpenHashMap<>();
    for (long address : view.space().list(allCaches, list)) {
      caches.put(address, new Cache(view, address));
    }
    return caches;
  }

  /** One cache of a stopped guest. */
  final class Cache {
    private final MemoryLayout.View view;
    private final String cacheName;
    private final int size;
    private final int step;
    private final int padding;
    private final int nextOffset;
    private final int recordOffset;
    private final long key;
    private final long[] cpuFreeLists;
    private final Int2ObjectMap<Counted> kinds = new Int2ObjectOpenHashMap<>();

    private Cache(MemoryLayout.View view, long address) throws IOException {
      this.view = view;
      AddressSpace space = view.space();
      cacheName = space.string(space.word(address + name), MAX_NAME);
      size = (int) space.number(address + objectSize, Integer.BYTES);
      step = (int) space.number(address + stride, Integer.BYTES);
      padding = (int) space.number(address + leftPadding, Integer.BYTES);
      nextOffset = (int) space.number(address + freePointer, Integer.BYTES);
      recordOffset = (int) space.number(address + allocationRecord, Integer.BYTES);
      key = secret.isPresent() ? space.word(address + secret.get().offset()) : 0;
      cpuFreeLists = view.perCpu(space.word(address + cpuSlab) + cpuFreeList).toLongArray();
      for (int cpu = 0; cpu < cpuFreeLists.length; cpu++) {
        cpuFreeLists[cpu] = space.word(cpuFreeLists[cpu]);
      }
    }

    /**
     * Adds the live objects of one slab. KASAN's shadow tells them from those in its quarantine,
     * which SLUB still counts as used. The free lists tell them from the free objects of a
     * SLAB_TYPESAFE_BY_RCU cache, which KASAN does not poison.
     */
    void addLive(long frame, int objects, long freeList, Long2ObjectMap<Counted> blocks)
        throws IOException {
      long length = (long) objects * step;
      if (length <= 0 || length > MAX_SLAB_BYTES) {
        return;
      }
      long start = view.addressOf(frame);
      ByteBuffer slab = view.space().physical(frame * AddressSpace.PAGE, (int) length);
      ByteBuffer shadow = view.shadow(start, (int) length);
      LongSet free = new LongOpenHashSet();
      follow(freeList, start, slab, free);
      for (long first : cpuFreeLists) {
        follow(first, start, slab, free);
      }
      for (int at = padding; at < length; at += step) {
        if (shadow.get(at / MemoryLayout.GRANULE) >= 0 && !free.contains(start + at)) {
          int handle = recordOffset == 0 ? 0 : slab.getInt(at + recordOffset + stackHandle);
          blocks.put(start + at, kinds.computeIfAbsent(handle, this::kind));
        }
      }
    }

    private Counted kind(int handle) {
      return new Counted.SlabObjects(cacheName, size, depot.stack(view.space(), handle));
    }

    private void follow(long first, long start, ByteBuffer slab, LongSet free) {
      for (long object = first;
          object >= start && object + nextOffset <= start + slab.limit() - Long.BYTES; ) {
        if (!free.add(object)) {
          return;
        }
        long place = object + nextOffset;
        long stored = slab.getLong((int) (place - start));
        object = secret.isPresent() ? stored ^ key ^ Long.reverseBytes(place) : stored;
      }
    }
  }
}
