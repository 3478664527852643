package syzdiff.fuzzer.corpus;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import syzdiff.prog.random.Dice;

/** Items drawn in proportion to their weights, in logarithmic time. Not safe to grow while read. */
public final class WeightedList<T> {
  private final List<T> items = new ArrayList<>();
  private double[] runningTotals = new double[8];
  private double total;

  /** Adds an item, unless it has no weight. */
  public void add(T item, double weight) {
    if (weight <= 0) {
      return;
    }
    if (items.size() == runningTotals.length) {
      runningTotals = Arrays.copyOf(runningTotals, items.size() * 2);
    }
    total += weight;
    runningTotals[items.size()] = total;
    items.add(item);
  }

  public boolean isEmpty() {
    return items.isEmpty();
  }

  public T pick(Dice dice) {
    int found = Arrays.binarySearch(runningTotals, 0, items.size(), dice.nextDouble() * total);
    return items.get(Math.min(found < 0 ? -found - 1 : found, items.size() - 1));
  }
}
