package syzdiff.prog.random;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;

/** A source of random choices. Not thread-safe: give each thread its own {@link #fork}. */
public interface Dice {
  static Dice seeded(long seed) {
    return new SeededDice(new SplittableRandom(seed));
  }

  long nextLong();

  /** From 0 up to but excluding 1. */
  double nextDouble();

  /** From 0 up to but excluding {@code bound}. */
  int below(int bound);

  /** Independent dice, determined by the state of these. */
  Dice fork();

  /** From {@code min} to {@code max}, both included. */
  default int between(int min, int max) {
    return min + below(max - min + 1);
  }

  /** From 0 to {@code max}, both included and taken as unsigned. */
  default long upTo(long max) {
    return max == -1 ? nextLong() : Long.remainderUnsigned(nextLong(), max + 1);
  }

  /** Below {@code bound}, the smaller the likelier. */
  default int small(int bound) {
    return below(below(bound) + 1);
  }

  default boolean oneIn(int n) {
    return below(n) == 0;
  }

  default boolean chance(double probability) {
    return nextDouble() < probability;
  }

  default <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  /** Picks in proportion to the weights, which are not negative. */
  default <T> T pickWeighted(List<T> choices, ToDoubleFunction<T> weight) {
    T picked = choices.getFirst();
    double total = 0;
    for (T choice : choices) {
      double share = weight.applyAsDouble(choice);
      total += share;
      if (share > 0 && nextDouble() * total < share) {
        picked = choice;
      }
    }
    return picked;
  }
}
