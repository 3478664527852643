package syzdiff.fuzzer.steering;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import syzdiff.prog.types.Syscall;

/**
 * Gathers the reasons to think that a call leads to the aim, and turns them into weights. Each kind
 * of reason has a fixed share, so one that holds for every call favours none.
 */
final class CallEvidence {
  private static final double ENTERS_CHANGED_FUNCTION = 20;
  private static final double OBSERVED_CLOSE = 20;
  private static final double TOUCHES_CHANGED_FILE = 20;
  private static final double APPEARS_IN_SEEDS = 15;
  private static final double NAMED_BY_PATCH = 15;
  private static final double STATICALLY_CLOSE = 10;

  private final List<Syscall> calls;
  private final NameMatch names;
  private final Map<Syscall, LongSet> observed = new HashMap<>();

  CallEvidence(List<Syscall> calls) {
    this.calls = calls;
    this.names = new NameMatch(calls);
  }

  void observe(Syscall call, long[] points) {
    if (points.length > 0) {
      observed
          .computeIfAbsent(call, key -> new LongOpenHashSet())
          .addAll(LongArrayList.wrap(points));
    }
  }

  /** Weights of the calls that any reason speaks for, in the order of the calls. */
  Map<Syscall, Double> weights(Landscape landscape, List<Seed> seeds) {
    Map<Syscall, Double> entering = new HashMap<>();
    Map<Syscall, Double> touching = new HashMap<>();
    Map<Syscall, Integer> seenAt = new HashMap<>();
    observed.forEach((call, set) -> {
      long[] points = set.toLongArray();
      if (landscape.entersChangedFunction(points)) {
        entering.put(call, 1.0);
      }
      touching.put(
          call, Math.sqrt((double) Arrays.stream(points).filter(landscape::isLocal).count()));
      seenAt.put(call, landscape.distance(points));
    });
    Map<Syscall, Integer> entries = new HashMap<>();
    for (Syscall call : calls) {
      entries.put(
          call, landscape.route().entryDistances().getOrDefault(call.callName(), Landscape.FAR));
    }
    Map<Syscall, Double> total = new HashMap<>();
    distribute(total, ENTERS_CHANGED_FUNCTION, entering);
    distribute(total, OBSERVED_CLOSE, closeness(seenAt));
    distribute(total, TOUCHES_CHANGED_FILE, touching);
    distribute(total, APPEARS_IN_SEEDS, companions(landscape, seeds));
    distribute(total, NAMED_BY_PATCH, names.scores(landscape.route().words()));
    distribute(total, STATICALLY_CLOSE, closeness(entries));
    Map<Syscall, Double> ordered = new LinkedHashMap<>();
    calls.stream().filter(total::containsKey).forEach(call -> ordered.put(call, total.get(call)));
    return ordered;
  }

  /** Minimised seeds hold only calls that matter, such as those that make the resources. */
  private static Map<Syscall, Double> companions(Landscape landscape, List<Seed> seeds) {
    Map<Syscall, Double> counts = new HashMap<>();
    for (Seed seed : seeds) {
      double weight = landscape.entersChangedFunction(seed.points()) ? 1 : 0.05;
      seed.program().calls().forEach(call -> counts.merge(call.syscall(), weight, Double::sum));
    }
    counts.replaceAll((call, count) -> Math.sqrt(count));
    return counts;
  }

  /** The calls at one distance share a weight, which halves with each next distance. */
  private static Map<Syscall, Double> closeness(Map<Syscall, Integer> distances) {
    NavigableMap<Integer, List<Syscall>> levels = new TreeMap<>();
    distances.forEach(
        (call, distance) -> levels.computeIfAbsent(distance, key -> new ArrayList<>()).add(call));
    Map<Syscall, Double> scores = new HashMap<>();
    double share = 1;
    for (List<Syscall> level : levels.headMap(Landscape.FAR).values()) {
      for (Syscall call : level) {
        scores.put(call, share / level.size());
      }
      share /= 2;
    }
    return scores;
  }

  private static void distribute(
      Map<Syscall, Double> total, double share, Map<Syscall, Double> scores) {
    double sum = scores.values().stream().mapToDouble(Double::doubleValue).sum();
    scores.forEach((call, score) -> {
      if (score > 0) {
        total.merge(call, share * score / sum, Double::sum);
      }
    });
  }
}
