package syzdiff.fuzzer.steering;

import java.util.List;
import java.util.Map;
import syzdiff.fuzzer.corpus.WeightedList;
import syzdiff.prog.generation.CallChooser;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Chooses mostly the calls that lead to the aim, and otherwise what goes well with them. */
public final class AimedChooser implements CallChooser {
  private static final double AIMED_SHARE = 0.65;

  private final CallChooser fallback;
  private final Map<Syscall, Double> weights;
  private final WeightedList<Syscall> promising = new WeightedList<>();

  AimedChooser(CallChooser fallback, Map<Syscall, Double> weights) {
    this.fallback = fallback;
    this.weights = weights;
    weights.forEach(promising::add);
  }

  /** How much speaks for the call; zero if nothing does. */
  public double weight(Syscall call) {
    return weights.getOrDefault(call, 0.0);
  }

  /** A call that some evidence speaks for, if there is any. */
  public Syscall promising(Dice dice) {
    return promising.isEmpty() ? fallback.next(dice, List.of()) : promising.pick(dice);
  }

  @Override
  public Syscall next(Dice dice, List<Syscall> context) {
    return dice.chance(AIMED_SHARE) ? promising(dice) : fallback.next(dice, context);
  }

  @Override
  public Syscall among(Dice dice, List<Syscall> candidates) {
    if (dice.chance(AIMED_SHARE)) {
      WeightedList<Syscall> choices = new WeightedList<>();
      candidates.forEach(call -> choices.add(call, weight(call)));
      if (!choices.isEmpty()) {
        return choices.pick(dice);
      }
    }
    return fallback.among(dice, candidates);
  }

  @Override
  public boolean enabled(Syscall call) {
    return fallback.enabled(call);
  }
}
