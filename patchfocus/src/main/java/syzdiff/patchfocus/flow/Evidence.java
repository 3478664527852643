package syzdiff.patchfocus.flow;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.prog.api.Internal;

/**
 * Finds the points, real or inferred, each of which shows that a block or an edge ran. It collects
 * the inferences that it makes on the way.
 */
public final class Evidence {
  private record Edge(long from, long to) {}

  private final List<Inference> inferences = new ArrayList<>();
  private final Map<Edge, LongSet> inferred = new HashMap<>();
  private final LongSet taken = new LongOpenHashSet();

  public List<Inference> inferences() {
    return List.copyOf(inferences);
  }

  public LongSet ofBlock(ControlFlow flow, int block) {
    LongSet points = new LongOpenHashSet(2);
    addBlock(flow, block, points, new BitSet());
    return points;
  }

  public LongSet ofEdge(ControlFlow flow, int from, int to) {
    LongSet points = new LongOpenHashSet(2);
    addEdge(flow, from, to, points, new BitSet());
    return points;
  }

  /** As {@link #ofEdge}, but empty where a run that goes another way hits the same points. */
  @Internal
  public LongSet proofOfEdge(ControlFlow flow, int from, int to) {
    boolean ownPoint = flow.predecessors()[to].length == 1 && hasPoint(flow, to);
    return ownPoint || canInfer(flow, from, to) ? ofEdge(flow, from, to) : LongSet.of();
  }

  private static boolean canInfer(ControlFlow flow, int from, int to) {
    IntPredicate stop = block -> hasPoint(flow, block);
    int[] sources = walk(flow, from, false, stop).stream().filter(stop).toArray();
    boolean endsAtOnce = pointsOf(flow, walk(flow, to, true, stop)).length == 0;
    for (int source : sources) {
      BitSet others = otherWays(flow, source, from, to);
      boolean unseenExit = others.stream().anyMatch(b -> !stop.test(b) && flow.leaves()[b]);
      if (!isDistinct(flow, to, others) || (unseenExit && endsAtOnce)) {
        return false;
      }
    }
    return sources.length > 0;
  }

  /** Whether a run can leave the function from a block without a point of the other ways. */
  private static boolean isDistinct(ControlFlow flow, int block, BitSet others) {
    IntPredicate telling = other -> others.get(other) && hasPoint(flow, other);
    return walk(flow, block, true, telling).stream()
        .anyMatch(onward -> !telling.test(onward) && flow.leaves()[onward]);
  }

  private void addBlock(ControlFlow flow, int block, LongSet points, BitSet seen) {
    if (seen.get(block)) {
      return;
    }
    seen.set(block);
    if (flow.points()[block] != 0) {
      points.add(flow.points()[block]);
    } else if (block == flow.entry()) {
      points.addAll(
          LongArrayList.wrap(pointsOf(flow, walk(flow, block, true, b -> hasPoint(flow, b)))));
    } else {
      for (int from : flow.predecessors()[block]) {
        addEdge(flow, from, block, points, seen);
      }
    }
  }

  private void addEdge(ControlFlow flow, int from, int to, LongSet points, BitSet seen) {
    if (flow.predecessors()[to].length == 1 && hasPoint(flow, to)) {
      points.add(flow.points()[to]);
    } else if (flow.successors()[from].length == 1 && !flow.leaves()[from]) {
      addBlock(flow, from, points, seen);
    } else {
      Edge edge = new Edge(flow.starts()[from], flow.starts()[to]);
      points.addAll(inferred.computeIfAbsent(edge, key -> infer(flow, from, to)));
    }
  }

  private LongSet infer(ControlFlow flow, int from, int to) {
    long[] after = pointsOf(flow, walk(flow, to, true, block -> hasPoint(flow, block)));
    BitSet sources = walk(flow, from, false, block -> hasPoint(flow, block));
    if (pointsOf(flow, sources).length == 0) {
      return new LongOpenHashSet(after);
    }
    long point = freeAddress(flow, flow.ends()[from] - 1);
    for (int source : sources.stream().filter(block -> hasPoint(flow, block)).toArray()) {
      BitSet others = otherWays(flow, source, from, to);
      // Where both sides of the branch meet before any point, KCOV cannot tell them apart.
      boolean distinct = isDistinct(flow, to, others);
      inferences.add(
          new Inference(
              point,
              flow.points()[source],
              distinct ? pointsOf(flow, others) : new long[0],
              after));
    }
    return LongSet.of(point);
  }

  /** The blocks on the paths from {@code source} that avoid one edge, up to their first points. */
  private static BitSet otherWays(ControlFlow flow, int source, int from, int to) {
    BitSet seen = new BitSet();
    IntArrayList stack = IntArrayList.of(source);
    while (!stack.isEmpty()) {
      int block = stack.popInt();
      for (int next : flow.successors()[block]) {
        if ((block != from || next != to) && !seen.get(next)) {
          seen.set(next);
          if (!hasPoint(flow, next)) {
            stack.add(next);
          }
        }
      }
    }
    return seen;
  }

  /** The blocks that can be reached from {@code start}, including those where the walk stops. */
  public static BitSet walk(ControlFlow flow, int start, boolean forwards, IntPredicate stop) {
    BitSet seen = new BitSet();
    seen.set(start);
    IntArrayList stack = IntArrayList.of(start);
    while (!stack.isEmpty()) {
      int block = stack.popInt();
      if (!stop.test(block)) {
        for (int next : forwards ? flow.successors()[block] : flow.predecessors()[block]) {
          if (!seen.get(next)) {
            seen.set(next);
            stack.add(next);
          }
        }
      }
    }
    return seen;
  }

  private long freeAddress(ControlFlow flow, long from) {
    long address = from;
    while (isPoint(flow, address) || !taken.add(address)) {
      address--;
    }
    return address;
  }

  private static boolean isPoint(ControlFlow flow, long address) {
    return Arrays.stream(flow.points()).anyMatch(point -> point == address);
  }

  private static boolean hasPoint(ControlFlow flow, int block) {
    return flow.points()[block] != 0;
  }

  private static long[] pointsOf(ControlFlow flow, BitSet blocks) {
    return blocks.stream().mapToLong(block -> flow.points()[block]).filter(p -> p != 0).toArray();
  }
}
