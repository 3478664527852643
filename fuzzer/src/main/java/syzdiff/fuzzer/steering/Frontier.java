package syzdiff.fuzzer.steering;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.corpus.WeightedList;
import syzdiff.prog.random.Dice;

/** The seeds, by distance from the targets not yet reached and by the targets they reach. */
final class Frontier {
  /** Each step away from the best distance gets this part of the previous step's share. */
  private static final double LEVEL_DECAY = 0.55;

  /** After this many tries a distance has lost half of its share: it may be a dead end. */
  private static final double PATIENCE = 800;

  private static final int LEVELS_CONSIDERED = 12;

  private static final class Level {
    final List<Seed> seeds = new ArrayList<>();
    int picks;
  }

  private final List<Seed> seeds = new ArrayList<>();
  private final NavigableMap<Integer, Level> levels = new TreeMap<>();
  private final Map<Long, List<Seed>> byTarget = new LinkedHashMap<>();

  void add(Seed seed, Landscape landscape) {
    seeds.add(seed);
    place(seed, landscape);
    for (long point : seed.points()) {
      if (landscape.isTarget(point)) {
        byTarget.computeIfAbsent(point, target -> new ArrayList<>()).add(seed);
      }
    }
  }

  /** Sorts the seeds again, for a new route. */
  void regroup(Landscape landscape) {
    levels.clear();
    seeds.forEach(seed -> place(seed, landscape));
  }

  private void place(Seed seed, Landscape landscape) {
    int distance = landscape.distance(seed.points());
    // Work on the changed file, with no known path, is worth about as much as a near caller.
    if (Arrays.stream(seed.points()).anyMatch(landscape::isLocal)) {
      distance = Math.min(distance, 4 * Aim.CALL_DISTANCE);
    }
    levels.computeIfAbsent(distance, level -> new Level()).seeds.add(seed);
  }

  List<Seed> seeds() {
    return seeds;
  }

  /** The targets that some seed reaches. */
  LongSet targets() {
    return new LongOpenHashSet(byTarget.keySet());
  }

  /** A seed that is close to a target not yet reached. */
  Optional<Seed> closest(Dice dice) {
    WeightedList<Level> choices = new WeightedList<>();
    double share = 1;
    for (Level level : levels.values().stream().limit(LEVELS_CONSIDERED).toList()) {
      choices.add(level, share / (1 + level.picks / PATIENCE));
      share *= LEVEL_DECAY;
    }
    if (choices.isEmpty()) {
      return Optional.empty();
    }
    Level level = choices.pick(dice);
    level.picks++;
    return Optional.of(Seed.pickFresh(dice, level.seeds));
  }

  /** A seed that reaches a target; the fewer hits a target has had, the likelier it is chosen. */
  Optional<Seed> reaching(Dice dice, Long2IntMap hits) {
    WeightedList<List<Seed>> choices = new WeightedList<>();
    byTarget.forEach(
        (target, group) -> choices.add(group, 1 / Math.sqrt(1 + hits.get((long) target))));
    return choices.isEmpty()
        ? Optional.empty()
        : Optional.of(Seed.pickFresh(dice, choices.pick(dice)));
  }
}
