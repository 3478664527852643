package syzdiff.patchfocus.lines;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.dwarf.Span;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.guards.ChangedCheck;
import syzdiff.patchfocus.guards.Guard;
import syzdiff.patchfocus.source.Statement;

/** The machine's branches for one {@code if}, in one function of the binary that holds its code. */
final class GuardBranches {
  /** How many of the statements after the {@code if} are looked for in the binary. */
  private static final int LOOK_AHEAD = 12;

  /** A branch out of the condition's code. */
  private record Exit(int from, int to) {}

  private final ControlFlow flow;
  private final LineCode code;
  private final Guard guard;

  /** The blocks that end in a branch of the condition. */
  private final BitSet region;

  private final List<Exit> exits = new ArrayList<>();

  /** For each block of the region, those of the region that come straight before it. */
  private final ListMultimap<Integer, Integer> earlier = ArrayListMultimap.create();

  private final Map<Boolean, List<Exit>> sides;

  GuardBranches(ControlFlow flow, LineCode code, Guard guard) {
    this.flow = flow;
    this.code = code;
    this.guard = guard;
    region = branchesOf(guard);
    for (int from : region.stream().toArray()) {
      for (int to : flow.successors()[from]) {
        BitSet straight =
            Evidence.walk(flow, to, true, b -> region.get(b) || flow.successors()[b].length != 1);
        straight.and(region);
        if (straight.isEmpty()) {
          exits.add(new Exit(from, to));
        } else {
          earlier.put(straight.nextSetBit(0), from);
        }
      }
    }
    sides = sortExits();
  }

  /** Whether the compiler gave another guard a branch of its own here. */
  boolean hasBranchFor(Guard other) {
    return !branchesOf(other).isEmpty();
  }

  /** The constants that the condition's instructions compare with. */
  LongList constants() {
    List<Span> spans = spansOf(guard.head());
    return LongArrayList.toList(
        flow.sites().stream()
            .filter(site -> spans.stream().anyMatch(span -> holds(span, site.address())))
            .flatMapToLong(site ->
                site instanceof Site.Comparison comparison
                    ? LongStream.of(comparison.value())
                    : LongStream.empty()));
  }

  /** The points that each prove that the condition had this value. */
  LongSet ofSide(boolean holds, Evidence evidence) {
    return proof(sides.getOrDefault(holds, List.of()), evidence);
  }

  /**
   * The points that each prove that the condition was left by this way. The compiler keeps the
   * order of the operands, but may merge some into one branch, or inline several branches for one.
   */
  LongSet ofWay(ChangedCheck.Way way, Evidence evidence) {
    List<Exit> side = sides.getOrDefault(way.holds(), List.of());
    if (way.count() == 1) {
      return proof(side, evidence);
    }
    Map<Integer, Integer> ranks = new HashMap<>();
    int count = side.stream().mapToInt(exit -> rank(exit.from(), side, ranks) + 1).max().orElse(0);
    boolean last = way.rank() == way.count() - 1;
    if (count < way.count() || (count > way.count() && way.rank() > 0 && !last)) {
      return LongSet.of();
    }
    int wanted = last ? count - 1 : way.rank();
    return proof(
        side.stream().filter(exit -> rank(exit.from(), side, ranks) == wanted).toList(), evidence);
  }

  private LongSet proof(List<Exit> group, Evidence evidence) {
    LongSet points = new LongOpenHashSet(2);
    for (Exit exit : group) {
      boolean exclusive =
          Arrays.stream(flow.predecessors()[exit.to()])
              .allMatch(from -> group.contains(new Exit(from, exit.to())));
      if (exclusive && flow.points()[exit.to()] != 0) {
        points.add(flow.points()[exit.to()]);
      } else {
        points.addAll(evidence.proofOfEdge(flow, exit.from(), exit.to()));
      }
    }
    return points;
  }

  /** The most exits of one side that a run can pass by before it gets to a block. */
  private int rank(int block, List<Exit> side, Map<Integer, Integer> ranks) {
    Integer known = ranks.putIfAbsent(block, 0);
    if (known != null) {
      return known;
    }
    int rank = 0;
    for (int before : earlier.get(block)) {
      boolean exitsThere = side.stream().anyMatch(exit -> exit.from() == before);
      rank = Math.max(rank, rank(before, side, ranks) + (exitsThere ? 1 : 0));
    }
    ranks.put(block, rank);
    return rank;
  }

  /**
   * Sorts the exits by the value of the condition, going by code that only one side leads to. Equal
   * returns are merged under the line of any of them, so the code of a jump tells nothing.
   */
  private Map<Boolean, List<Exit>> sortExits() {
    BitSet next = firstBlocks(guard.following());
    List<Map<Boolean, List<Exit>>> attempts = new ArrayList<>();
    if (guard.jump() != null && guard.otherwise().isEmpty()) {
      // A way that passes skips the next statement if it implies the outcome of that one's test.
      BitSet rest = new BitSet();
      guard.following().stream()
          .takeWhile(s -> s.indent() >= guard.head().indent() && !s.isLabel())
          .limit(LOOK_AHEAD)
          .filter(statement -> !statement.isJump())
          .forEach(statement -> rest.or(blocksOf(statement)));
      attempts.add(sortBy(rest, false, new BitSet()));
      attempts.add(sortBy(next, false, new BitSet()));
    }
    attempts.add(sortBy(firstBlocks(withoutJumps(guard.body())), true, next));
    attempts.add(sortBy(firstBlocks(withoutJumps(guard.otherwise())), false, next));
    return attempts.stream().filter(sorted -> sorted.size() == 2).findFirst().orElse(Map.of());
  }

  /** The exits that lead to {@code marks} before {@code end} belong to {@code side}. */
  private Map<Boolean, List<Exit>> sortBy(BitSet marks, boolean side, BitSet end) {
    return exits.stream()
        .collect(
            Collectors.groupingBy(exit ->
                Evidence.walk(flow, exit.to(), true, b -> region.get(b) || end.get(b))
                        .intersects(marks)
                    == side));
  }

  private static List<Statement> withoutJumps(List<Statement> statements) {
    return statements.stream().filter(s -> !s.isJump() || s.text().contains("(")).toList();
  }

  private BitSet firstBlocks(List<Statement> statements) {
    return statements.stream()
        .limit(LOOK_AHEAD)
        .map(this::blocksOf)
        .filter(blocks -> !blocks.isEmpty())
        .findFirst()
        .orElseGet(BitSet::new);
  }

  private BitSet blocksOf(Statement statement) {
    BitSet blocks = LineCode.blocks(flow, spansOf(statement));
    blocks.andNot(region);
    return blocks;
  }

  /** Where a call is inlined, the test of its result is folded into its own branches. */
  private BitSet branchesOf(Guard which) {
    BitSet blocks = new BitSet();
    Stream.concat(Stream.of(which.head()), Stream.ofNullable(which.producer()))
        .flatMap(statement -> spansOf(statement).stream())
        .forEach(span -> {
          int block = flow.blockAt(span.start());
          for (; block >= 0 && block < flow.size() && flow.ends()[block] <= span.end(); block++) {
            blocks.set(block, flow.successors()[block].length > 1);
          }
        });
    return blocks;
  }

  private List<Span> spansOf(Statement statement) {
    return code.of(statement.first(), statement.last()).getOrDefault(flow.function(), List.of());
  }

  private static boolean holds(Span span, long address) {
    return address >= span.start() && address < span.end();
  }
}
