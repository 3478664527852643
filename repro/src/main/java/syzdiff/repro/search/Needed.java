package syzdiff.repro.search;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the few items of a sequence that a crash needs, with few crashes.
 *
 * <p>Removing items one by one crashes the VM for each item that is not needed. This grows a prefix
 * until it crashes, which shows that its last item is needed, and starts again with that item kept.
 * So it crashes about once for each item that is needed. A crash that fails to show, or shows one
 * trial late, keeps an item too many; it never loses one.
 */
final class Needed {
  private Needed() {}

  /** Says whether the items at these positions, in ascending order, still crash. */
  interface Oracle {
    boolean crashes(List<Integer> positions) throws InterruptedException;
  }

  /**
   * The needed positions, in ascending order, of a sequence that is known to crash.
   *
   * @param stride the share of the undecided items to add at each step: tiny when surviving is much
   *     cheaper than crashing, and a half, which is bisection, when they cost the same
   */
  static List<Integer> among(int size, double stride, Oracle oracle) throws InterruptedException {
    List<Integer> needed = new ArrayList<>();
    int crashing = size;
    while (crashing > 0) {
      // The first `crashing` items, with the needed ones, crash. An empty run never does.
      int surviving = needed.isEmpty() ? 0 : -1;
      while (crashing - surviving > 1) {
        int length =
            surviving < 0 ? 0 : surviving + Math.max(1, (int) ((crashing - surviving) * stride));
        List<Integer> positions =
            Stream.concat(IntStream.range(0, length).boxed(), needed.stream()).toList();
        if (oracle.crashes(positions)) {
          crashing = length;
        } else {
          surviving = length;
        }
      }
      if (crashing > 0) {
        needed.addFirst(--crashing);
      }
    }
    return needed;
  }
}
