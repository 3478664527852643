package syzdiff.repro.leak;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.Program;

/**
 * The programs that wait for the leak check: the shortest for each path through the changed
 * functions. A path is the set of their coverage points that one call hit. Thread-safe.
 */
final class LeakCandidates {
  /** A program may take its path only after other programs, so a second one gets a turn. */
  private static final int PROGRAMS_PER_PATH = 2;

  private static final int MAX_WAITING = 512;
  private static final int MAX_PATHS = 100_000;
  private static final int MAX_ATTEMPTS = 3;
  private static final long NO_PATH = 0;

  /** The most promising first. */
  enum Novelty {
    NEW_POINT,
    NEW_PATH,
    CHECKED_PATH
  }

  /**
   * @param program ends with the call that took the path
   * @param paths of all its calls
   * @param attempts checks that it was part of, and that failed
   */
  record Candidate(Program program, long path, LongSet paths, Novelty novelty, int attempts) {}

  private static final Comparator<Candidate> ORDER =
      Comparator.comparing(Candidate::novelty)
          .thenComparingInt(candidate -> candidate.program().size())
          .thenComparingLong(Candidate::path);

  private final LongSet points;

  @GuardedBy("this")
  private final LongSet seenPoints = new LongOpenHashSet();

  @GuardedBy("this")
  private final Long2IntMap turns = new Long2IntOpenHashMap();

  @GuardedBy("this")
  private final LongSet leakingPaths = new LongOpenHashSet();

  @GuardedBy("this")
  private final Map<Long, Candidate> waiting = new HashMap<>();

  /** Candidates with a new point, whose error paths nobody has tried. */
  @GuardedBy("this")
  private final Map<Long, Candidate> unexplored = new HashMap<>();

  LeakCandidates(LongSet points) {
    this.points = points;
  }

  void offer(Program program, Result result) {
    if (result.outcome() != Result.Outcome.COMPLETED || result.calls().size() != program.size()) {
      return;
    }
    LongSet paths = new LongOpenHashSet();
    for (int call = 0; call < program.size(); call++) {
      offer(program, call + 1, result.calls().get(call), paths);
    }
    offer(program, program.size(), result.background(), paths);
  }

  private void offer(Program program, int length, CallResult call, LongSet earlier) {
    long path = pathOf(call);
    if (path == NO_PATH || length == 0 || !earlier.add(path)) {
      return;
    }
    synchronized (this) {
      Candidate rival = waiting.get(path);
      int taken = turns.get(path);
      if (takesLeakingPath(earlier)
          || (rival == null ? taken >= PROGRAMS_PER_PATH : rival.program().size() <= length)) {
        return;
      }
      Novelty novelty = taken == 0 ? Novelty.NEW_PATH : Novelty.CHECKED_PATH;
      for (long point : call.watched()) {
        if (points.contains(point) && seenPoints.add(point)) {
          novelty = Novelty.NEW_POINT;
        }
      }
      boolean full = waiting.size() >= MAX_WAITING || turns.size() >= MAX_PATHS;
      if (rival == null && full && novelty != Novelty.NEW_POINT) {
        return;
      }
      Candidate candidate =
          new Candidate(
              new Program(program.calls().subList(0, length)),
              path,
              new LongOpenHashSet(earlier),
              rival == null ? novelty : rival.novelty(),
              0);
      waiting.put(path, candidate);
      if (novelty == Novelty.NEW_POINT || unexplored.containsKey(path)) {
        unexplored.put(path, candidate);
      }
    }
  }

  private long pathOf(CallResult call) {
    long hash = NO_PATH;
    for (long point : call.watched()) {
      hash += points.contains(point) ? HashCommon.murmurHash3(point) : 0;
    }
    return hash;
  }

  @GuardedBy("this")
  private boolean takesLeakingPath(LongSet paths) {
    return !Collections.disjoint(leakingPaths, paths);
  }

  synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Whether a path waits that no check has seen. */
  synchronized boolean hasNewPath() {
    return waiting.values().stream().anyMatch(each -> each.novelty() != Novelty.CHECKED_PATH);
  }

  /** A program whose last call is worth trying with wrong arguments and faults. */
  synchronized Optional<Program> takeUnexplored() {
    Optional<Candidate> next = unexplored.values().stream().min(ORDER);
    next.ifPresent(candidate -> unexplored.remove(candidate.path()));
    return next.map(Candidate::program);
  }

  synchronized List<Candidate> take(int count) {
    List<Candidate> best = waiting.values().stream().sorted(ORDER).limit(count).toList();
    for (Candidate candidate : best) {
      waiting.remove(candidate.path());
      turns.put(candidate.path(), turns.get(candidate.path()) + 1);
    }
    return best;
  }

  /** Takes back a candidate whose check was about another program. */
  synchronized void putBack(Candidate candidate) {
    if (!takesLeakingPath(candidate.paths())) {
      turns.put(candidate.path(), turns.get(candidate.path()) - 1);
      waiting.put(candidate.path(), candidate);
    }
  }

  /** Takes back a candidate whose check failed, a few times at most, since it may be the cause. */
  synchronized void retry(Candidate old) {
    if (old.attempts() + 1 < MAX_ATTEMPTS) {
      putBack(
          new Candidate(old.program(), old.path(), old.paths(), old.novelty(), old.attempts() + 1));
    }
  }

  /**
   * Notes the run of a leak's reproducer. Programs that take the same path as its last call in
   * changed code would only show that leak again.
   *
   * @return that call, or else the last one
   */
  synchronized int leaks(Program reproducer, Result result) {
    for (int call = result.calls().size() - 1; call >= 0; call--) {
      long path = pathOf(result.calls().get(call));
      if (path != NO_PATH) {
        leakingPaths.add(path);
        waiting.values().removeIf(candidate -> candidate.paths().contains(path));
        return call;
      }
    }
    return reproducer.size() - 1;
  }
}
