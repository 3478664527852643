package syzdiff.kernel.heap;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.binary.Symbols;
import syzdiff.patchfocus.dwarf.CType;

/** The kernel's store of stacks, in which KASAN notes where each object was allocated. */
final class StackDepot {
  private static final String FILE = "lib/stackdepot.c";
  private static final int RECORD_ALIGNMENT = 16;
  private static final int MAX_FRAMES = 64;

  private final Symbols symbols;
  private final Symbol pools;
  private final KernelFacts.Place poolIndex;
  private final int firstPool;
  private final KernelFacts.Place recordOffset;
  private final int size;
  private final int entries;
  private final Long2ObjectMap<String> printed = new Long2ObjectOpenHashMap<>();

  StackDepot(Symbols symbols, KernelFacts facts) {
    this.symbols = symbols;
    pools = facts.symbol("stack_pools", "stack_slabs");
    CType.Struct handle = facts.struct(FILE, "handle_parts");
    poolIndex = KernelFacts.member(handle, "pool_index_plus_1", "pool_index", "slabindex");
    firstPool = handle.member("pool_index_plus_1").isPresent() ? 1 : 0;
    recordOffset = KernelFacts.member(handle, "offset");
    CType.Struct record = facts.struct(FILE, "stack_record");
    size = KernelFacts.member(record, "size").offset();
    entries = KernelFacts.member(record, "entries").offset();
  }

  /** Innermost first. Empty for a handle that leads nowhere. */
  List<String> stack(AddressSpace space, int handle) {
    if (handle == 0) {
      return List.of();
    }
    try {
      // Newer kernels allocate the table.
      long table = pools.size() == Long.BYTES ? space.word(pools.address()) : pools.address();
      long pool = space.word(table + (long) (poolIndex.bitsOf(handle) - firstPool) * Long.BYTES);
      long record = pool + (long) recordOffset.bitsOf(handle) * RECORD_ALIGNMENT;
      long count = Math.min(space.number(record + size, Integer.BYTES), MAX_FRAMES);
      List<String> frames = new ArrayList<>();
      for (long i = 0; i < count; i++) {
        long address = space.word(record + entries + i * Long.BYTES);
        // A return address can be the first byte of the next function.
        Symbol function = symbols.at(address - 1);
        if (function != null) {
          frames.add(printed.computeIfAbsent(address, unused -> print(function, address)));
        }
      }
      return List.copyOf(frames);
    } catch (IOException e) {
      return List.of();
    }
  }

  private static String print(Symbol function, long address) {
    return "%s+0x%x/0x%x".formatted(function.name(), address - function.address(), function.size());
  }
}
