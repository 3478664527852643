package syzdiff.kernel.heap;

import java.util.List;
import syzdiff.prog.api.Internal;

/** Something of which a kernel holds a number. */
@Internal
public sealed interface Counted {
  /**
   * The live objects of one slab cache that one stack allocated.
   *
   * @param size of each object, in bytes
   * @param stack innermost first, as the kernel would print it; empty if KASAN kept none
   */
  @Internal
  record SlabObjects(String cache, int size, List<String> stack) implements Counted {}

  /** Pages that kernel code took for itself: not for slabs, files, processes or page tables. */
  @Internal
  record Pages() implements Counted {}

  /** The sum of the reference counts of every struct of one type. */
  @Internal
  record References(String struct) implements Counted {}
}
