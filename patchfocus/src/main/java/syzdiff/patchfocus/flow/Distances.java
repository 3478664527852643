package syzdiff.patchfocus.flow;

import static syzdiff.fuzzer.aim.Aim.CALL_DISTANCE;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/**
 * How far the kernel's code is from the nearest target. A search backwards over whole functions
 * comes first; then the nearest functions are measured block by block.
 *
 * @param points 0 at the targets, which are all present, and at least 1 elsewhere
 * @param entries by the name of the system call
 * @param nearest the measured functions, nearest first
 * @param way the functions on the shortest paths from the nearest system calls, innermost first
 */
public record Distances(
    Long2IntMap points, Map<String, Integer> entries, List<Measured> nearest, List<Step> way) {
  /** The paths of more calls than this only add other ways to send the same thing. */
  private static final int WAYS = 3;

  private static final int WAY_SLACK = 3 * CALL_DISTANCE;

  /** The guest looks up every point that it hits in this set, and reports the matches. */
  private static final int MAX_POINTS = 20_000;

  /**
   * The search ends this far behind the nearest system call. By then it has passed through the
   * allocator or the scheduler, from where every call is equally near.
   */
  private static final int HORIZON = 12 * CALL_DISTANCE;

  private static final String ENTRY_PREFIX = "__x64_sys_";

  /** The system calls whose entry is named differently. */
  private static final Map<String, String> CALL_NAMES =
      Map.of(
          "newstat", "stat",
          "newfstat", "fstat",
          "newlstat", "lstat",
          "newuname", "uname",
          "umount", "umount2",
          "sendfile64", "sendfile");

  /** A function with the distance of each block. */
  public record Measured(ControlFlow flow, int[] blocks) {}

  /** A function on the way, and its instruction that leads on. */
  @Internal
  public record Step(Symbol function, long site) {}

  public Distances(Long2IntMap points, Map<String, Integer> entries, List<Measured> nearest) {
    this(points, entries, nearest, List.of());
  }

  private record Visit(Symbol function, int distance) {}

  /** The instructions of one function that lead on, each with its distance. */
  private static final class Seeds {
    private final Long2IntMap at = new Long2IntOpenHashMap(4);
    private int least = ControlFlow.FAR;
    private int entry = ControlFlow.FAR;

    /** On the shortest path from the entry: the instruction, and the function that it leads to. */
    private long site;

    private @Nullable Symbol next;

    /** Returns whether the function's entry came nearer. */
    boolean add(long address, @Nullable Symbol callee, int distance, int depth) {
      at.mergeInt(address, distance, Math::min);
      least = Math.min(least, distance);
      boolean nearer = distance + depth < entry;
      if (nearer) {
        entry = distance + depth;
        site = address;
        next = callee;
      }
      return nearer;
    }
  }

  public static Distances to(
      LongSet targets, Collection<Inference> inferences, KernelBinary binary, CallGraph graph) {
    Map<Symbol, Seeds> seeds = seedsOf(targets, inferences, binary);
    return measure(targets, seeds, search(seeds, graph), binary);
  }

  private static List<Step> wayFrom(Map<Symbol, Integer> entries, Map<Symbol, Seeds> seeds) {
    Set<Step> way = new LinkedHashSet<>();
    int limit = entries.values().stream().findFirst().orElse(0) + WAY_SLACK;
    for (Symbol entry :
        entries.keySet().stream()
            .filter(e -> entries.getOrDefault(e, 0) <= limit)
            .limit(WAYS)
            .toList()) {
      List<Step> path = new ArrayList<>();
      for (Symbol at = entry; at != null; ) {
        Seeds own = Objects.requireNonNull(seeds.get(at));
        path.add(new Step(at, own.site));
        at = own.next;
      }
      way.addAll(path.reversed());
    }
    return List.copyOf(way);
  }

  /** The distance from the entry of each function that leads to a target, nearest first. */
  @Internal
  public static Map<Symbol, Integer> ofFunctions(
      LongSet targets, Collection<Inference> inferences, KernelBinary binary, CallGraph graph) {
    Map<Symbol, Seeds> seeds = seedsOf(targets, inferences, binary);
    search(seeds, graph);
    Map<Symbol, Integer> functions = new LinkedHashMap<>();
    seeds.entrySet().stream()
        .sorted(
            Comparator.comparingInt((Map.Entry<Symbol, Seeds> entry) -> entry.getValue().entry)
                .thenComparingLong(entry -> entry.getKey().address()))
        .forEach(entry -> functions.put(entry.getKey(), entry.getValue().entry));
    return functions;
  }

  private static Map<Symbol, Seeds> seedsOf(
      LongSet targets, Collection<Inference> inferences, KernelBinary binary) {
    Map<Symbol, Seeds> seeds = new HashMap<>();
    Long2IntMap starts = new Long2IntOpenHashMap();
    targets.forEach((long target) -> starts.put(target, 0));
    for (Inference inference : inferences) {
      if (targets.contains(inference.point())) {
        starts.remove(inference.point());
        starts.putIfAbsent(inference.before(), 1);
      }
    }
    Map<Symbol, int[]> depths = new HashMap<>();
    for (Long2IntMap.Entry start : starts.long2IntEntrySet()) {
      long call = start.getLongKey() - 1;
      Symbol function = binary.symbols().functionAt(call);
      if (function != null) {
        ControlFlow flow = binary.flow(function);
        int depth = depths.computeIfAbsent(function, f -> flow.depths())[flow.blockAt(call)];
        seeds
            .computeIfAbsent(function, f -> new Seeds())
            .add(call, null, start.getIntValue(), depth == ControlFlow.FAR ? 0 : depth);
      }
    }
    return seeds;
  }

  /** Returns the entries of system calls, nearest first. */
  private static Map<Symbol, Integer> search(Map<Symbol, Seeds> seeds, CallGraph graph) {
    PriorityQueue<Visit> queue = new PriorityQueue<>(Comparator.comparingInt(Visit::distance));
    seeds.forEach((function, own) -> queue.add(new Visit(function, own.entry)));
    // With many targets, the horizon of the easiest must not hide the calls of the others.
    int slack = queue.stream().mapToInt(Visit::distance).max().orElse(0);
    Map<Symbol, Integer> entries = new LinkedHashMap<>();
    Set<Symbol> done = new HashSet<>();
    int limit = ControlFlow.FAR;
    for (Visit visit = queue.poll();
        visit != null && visit.distance() <= limit;
        visit = queue.poll()) {
      Symbol function = visit.function();
      if (!done.add(function)) {
        continue;
      }
      if (function.name().startsWith(ENTRY_PREFIX)) {
        if (graph.isSystemCall(function)) {
          entries.put(function, visit.distance());
          limit = Math.min(limit, visit.distance() + slack + HORIZON);
        }
        continue;
      }
      for (Link link : graph.linksTo(function)) {
        int distance = visit.distance() + CALL_DISTANCE + link.penalty();
        Seeds caller = seeds.computeIfAbsent(link.caller(), f -> new Seeds());
        if (caller.add(link.address(), function, distance, link.depth())) {
          queue.add(new Visit(link.caller(), caller.entry));
        }
      }
    }
    return entries;
  }

  private static Distances measure(
      LongSet targets,
      Map<Symbol, Seeds> seeds,
      Map<Symbol, Integer> entries,
      KernelBinary binary) {
    List<Map.Entry<Symbol, Seeds>> order = new ArrayList<>(seeds.entrySet());
    order.sort(
        Comparator.comparingInt((Map.Entry<Symbol, Seeds> entry) -> entry.getValue().least)
            .thenComparingLong(entry -> entry.getKey().address()));
    Long2IntMap points = new Long2IntOpenHashMap();
    List<Measured> nearest = new ArrayList<>();
    for (Map.Entry<Symbol, Seeds> entry : order) {
      if (points.size() >= MAX_POINTS) {
        break;
      }
      ControlFlow flow = binary.flow(entry.getKey());
      int[] blocks = flow.unreached();
      for (Long2IntMap.Entry seed : entry.getValue().at.long2IntEntrySet()) {
        int block = flow.blockAt(seed.getLongKey());
        blocks[block] = Math.min(blocks[block], seed.getIntValue());
      }
      flow.spreadBackwards(blocks);
      for (int block = 0; block < blocks.length; block++) {
        if (blocks[block] < ControlFlow.FAR && flow.points()[block] != 0) {
          points.put(flow.points()[block], Math.max(1, blocks[block]));
        }
      }
      nearest.add(new Measured(flow, blocks));
    }
    targets.forEach((long target) -> points.put(target, 0));
    Map<String, Integer> calls = new TreeMap<>();
    entries.forEach((entry, distance) -> {
      String name = entry.sourceName().substring(ENTRY_PREFIX.length());
      calls.putIfAbsent(CALL_NAMES.getOrDefault(name, name), distance);
    });
    return new Distances(points, calls, nearest, wayFrom(entries, seeds));
  }
}
