package syzdiff.fuzzer.corpus;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import syzdiff.prog.random.Dice;

/** A growing set of signal. Thread-safe. */
public final class SignalSet {
  @GuardedBy("this")
  private final IntSet seen = new IntOpenHashSet();

  /** Adds the signal, and returns the part of it that is new. */
  public synchronized int[] add(int[] signal) {
    IntArrayList fresh = new IntArrayList(0);
    for (int edge : signal) {
      if (seen.add(edge)) {
        fresh.add(edge);
      }
    }
    return fresh.toIntArray();
  }

  /** Forgets about one element in {@code oneIn}, so that it can be found again in another way. */
  public synchronized void forgetSome(Dice dice, int oneIn) {
    seen.removeIf(edge -> dice.oneIn(oneIn));
  }
}
