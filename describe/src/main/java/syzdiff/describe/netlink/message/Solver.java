package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.prog.random.Dice;

/** Looks for samples that no refusal applies to, by changing one leaf at a time. */
final class Solver {
  private static final int MAX_STEPS = 40;
  private static final int JOINT_TRIALS = 24;

  /** How many values a leaf may have that are refused in some states of the kernel. */
  private static final int MAX_DOUBTFUL = 2;

  /** For a change to a leaf that has been changed before, so that the search moves on. */
  private static final int REPETITION_COST = 40;

  /** One condition of a branch outweighs the few refusals that taking it may bring. */
  private static final int MISSED_CONDITION_COST = 4 * Refusal.CERTAIN;

  private final Dice dice;
  private final Map<Refusal, Set<Leaf>> leaves = new HashMap<>();

  Solver(Dice dice) {
    this.dice = dice;
  }

  static int cost(Collection<Refusal> refusals, long[] sample) {
    int cost = 0;
    for (Refusal refusal : refusals) {
      cost += refusal.cost(sample);
    }
    return cost;
  }

  static int missed(List<Symbolic> conditions, long[] sample) {
    int missed = 0;
    for (Symbolic condition : conditions) {
      missed += condition.in(sample) == 0 ? 1 : 0;
    }
    return missed;
  }

  /** The best sample found that differs from the start only in leaves that are free. */
  long[] solve(
      long[] start, Collection<Refusal> refusals, List<Symbolic> wanted, Predicate<Leaf> free) {
    long[] sample = start.clone();
    long[] best = start;
    int bestCost = Integer.MAX_VALUE;
    Map<Leaf, Integer> changes = new HashMap<>();
    for (int step = 0; step < MAX_STEPS; step++) {
      int cost = cost(refusals, sample) + MISSED_CONDITION_COST * missed(wanted, sample);
      if (cost < bestCost) {
        best = sample.clone();
        bestCost = cost;
      }
      List<Leaf> suspects =
          suspects(sample, refusals, wanted).stream()
              .filter(leaf -> leaf.index >= 0 && leaf.candidates.size() > 1 && free.test(leaf))
              .toList();
      if (cost == 0 || (suspects.isEmpty() && step > 2)) {
        break;
      }
      move(sample, suspects, wanted, changes);
    }
    return best;
  }

  /** The leaves of one thing that is wrong. */
  private Set<Leaf> suspects(long[] sample, Collection<Refusal> refusals, List<Symbolic> wanted) {
    Set<Leaf> suspects = new LinkedHashSet<>();
    wanted.stream().filter(each -> each.in(sample) == 0).forEach(each -> each.addLeaves(suspects));
    List<Refusal> met = refusals.stream().filter(refusal -> refusal.cost(sample) > 0).toList();
    if (!suspects.isEmpty() || met.isEmpty()) {
      return suspects;
    }
    // A refusal that may not happen is not worth turning the message into another sort.
    Refusal chosen = dice.pickWeighted(met, each -> each.cost(sample));
    return chosen.cost(sample) < Refusal.CERTAIN
        ? chosen.causes()
        : leaves.computeIfAbsent(chosen, Refusal::leaves);
  }

  /** Makes the best change among those that make a difference, also if it is for the worse. */
  private void move(
      long[] sample, List<Leaf> suspects, List<Symbolic> wanted, Map<Leaf, Integer> changes) {
    Leaf chosen = null;
    long chosenValue = 0;
    int lowest = Integer.MAX_VALUE;
    for (Leaf leaf : suspects) {
      boolean presence = leaf.equals(leaf.owner.presence);
      if (!presence && !leaf.owner.isPresent(sample)) {
        continue;
      }
      long old = sample[leaf.index];
      List<Refusal> met = leaf.refusals.stream().filter(each -> each.cost(sample) > 0).toList();
      int metBefore = cost(met, sample);
      int missedBefore = missed(wanted, sample);
      int before = metBefore + MISSED_CONDITION_COST * missedBefore;
      for (long value : leaf.candidates) {
        sample[leaf.index] = value;
        int missed = missed(wanted, sample);
        boolean mends = missed < missedBefore || cost(met, sample) < metBefore;
        int change =
            value == old
                ? Integer.MAX_VALUE
                : (mends
                        ? cost(leaf.refusals, sample) + MISSED_CONDITION_COST * missed - before
                        : blind())
                    + REPETITION_COST * changes.getOrDefault(leaf, 0) * (1 + dice.below(4));
        if (change < lowest) {
          lowest = change;
          chosen = leaf;
          chosenValue = value;
        }
      }
      sample[leaf.index] = old;
    }
    if (chosen != null) {
      sample[chosen.index] = chosenValue;
      changes.merge(chosen, 1, Integer::sum);
    }
  }

  /** Some conditions need two changes, of which the first shows no gain. */
  private int blind() {
    return 2 * MISSED_CONDITION_COST + dice.below(Refusal.CERTAIN);
  }

  /** For each leaf, its value in the sample and then others, which go together in any choice. */
  Map<Leaf, List<Long>> alternatives(long[] solved, List<Leaf> varied) {
    long[] sample = solved.clone();
    Map<Leaf, List<Long>> accepted = new LinkedHashMap<>();
    Set<Refusal> relevant = new LinkedHashSet<>();
    for (Leaf leaf : varied) {
      List<Refusal> unmet = leaf.refusals.stream().filter(each -> each.cost(solved) == 0).toList();
      relevant.addAll(unmet);
      List<Long> values = new ArrayList<>(List.of(solved[leaf.index]));
      int doubtful = 0;
      for (long value : leaf.candidates) {
        sample[leaf.index] = value;
        int cost = value == solved[leaf.index] ? Refusal.CERTAIN : cost(unmet, sample);
        if (cost == 0 || (cost < Refusal.CERTAIN && doubtful++ < MAX_DOUBTFUL)) {
          values.add(value);
        }
      }
      sample[leaf.index] = solved[leaf.index];
      accepted.put(leaf, values);
    }
    for (int trial = 0; trial < JOINT_TRIALS && varied.size() > 1 && !relevant.isEmpty(); trial++) {
      accepted.forEach((leaf, values) -> sample[leaf.index] = dice.pick(values));
      relevant.stream()
          .filter(each -> each.cost(sample) == Refusal.CERTAIN)
          .findFirst()
          .ifPresent(met -> dropOne(met, sample, solved, accepted));
    }
    return accepted;
  }

  /** Drops a value without which the refusal would not apply. */
  private void dropOne(Refusal met, long[] sample, long[] solved, Map<Leaf, List<Long>> accepted) {
    for (Leaf leaf : leaves.computeIfAbsent(met, Refusal::leaves)) {
      List<Long> values = accepted.get(leaf);
      if (values != null) {
        Long tried = sample[leaf.index];
        sample[leaf.index] = solved[leaf.index];
        if (met.cost(sample) < Refusal.CERTAIN) {
          values.remove(tried);
          return;
        }
      }
    }
  }
}
