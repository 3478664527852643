package syzdiff.fuzzer.engine;

import com.google.common.base.Suppliers;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Comparison;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.prog.hints.Blobs;
import syzdiff.prog.hints.Hints;
import syzdiff.prog.hints.Operands;
import syzdiff.prog.hints.StoredInputs;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/**
 * Replaces a call's arguments with the values that the kernel compared them against. For a
 * comparison in or next to a changed function, it also looks among the earlier calls and in disk
 * images.
 */
final class HintsJob {
  /** A comparison is tried this often in all: a second program may get further behind it. */
  private static final int MAX_TRIES = 3;

  /** Hints for one comparison; more means that its operand is a common value such as zero. */
  private static final int MUTANTS_PER_COMPARISON = 6;

  /** So many of those are taken in order: the operand and its two neighbours. */
  private static final int MOST_PROMISING = 3;

  private static final RunOptions COMPARING = RunOptions.FUZZ.withCollect(Collect.COMPARISONS);

  /** Which comparisons a run of the job solves. */
  enum Scope {
    /** The nearest ones, if no program has had them. */
    PROMISING,
    ALL
  }

  /** What was marked in a program, so that operands tell where they came from. */
  private enum Marked {
    NOTHING,
    BUFFERS,
    NUMBERS
  }

  private record Site(Syscall call, long point, long wanted, Marked marked) {}

  private final Multiset<Site> tried = ConcurrentHashMultiset.create();

  /** The comparisons with a zero for whose source numbers have been marked. */
  private final Set<Site> searched = ConcurrentHashMap.newKeySet();

  private final MarkSearch marks = new MarkSearch();

  /**
   * @param rank orders the comparisons by their address, and leaves out those with no rank
   */
  void run(
      Dice dice,
      ProgramExecutor executor,
      Program program,
      int call,
      LongFunction<OptionalInt> rank,
      int budget,
      Scope scope)
      throws InterruptedException {
    new Solver(dice, executor, call, rank, scope).run(program, budget);
  }

  /** One run of the job. */
  private final class Solver {
    private final Dice dice;
    private final ProgramExecutor executor;
    private final int call;
    private final LongFunction<OptionalInt> rank;
    private final Scope scope;

    Solver(
        Dice dice,
        ProgramExecutor executor,
        int call,
        LongFunction<OptionalInt> rank,
        Scope scope) {
      this.scope = scope;
      this.dice = dice;
      this.executor = executor;
      this.call = call;
      this.rank = rank;
    }

    void run(Program program, int budget) throws InterruptedException {
      List<Comparison> plain = comparisons(program);
      if (plain.isEmpty()) {
        return;
      }
      // Marks go first: their hints are few, and seldom wrong.
      Set<Comparison> known = Set.copyOf(plain);
      if (hasNewZero(program, plain)) {
        Set<Long> way = nearPoints(plain);
        Program marked =
            marks.run(program, call, each -> nearPoints(comparisons(each)).containsAll(way));
        solveMarked(program, marked, known, Marked.NUMBERS, budget / 2);
      }
      int left = budget - solve(program, plain, Marked.NOTHING, budget);
      solveMarked(program, Blobs.marked(program, call), known, Marked.BUFFERS, left);
    }

    private List<Comparison> comparisons(Program program) throws InterruptedException {
      Result result = executor.run(program, COMPARING);
      return result.answered() ? result.calls().get(call).comparisons() : List.of();
    }

    private boolean isNear(Comparison comparison) {
      return distance(comparison) <= Aim.CALL_DISTANCE;
    }

    /** Tests of booleans mostly concern the kernel's own state, yet match in any program. */
    private boolean isPromising(Comparison comparison, Comparison nearest) {
      return ((comparison.first() | comparison.second()) & ~1L) != 0
          && distance(comparison) - distance(nearest) <= Aim.CALL_DISTANCE;
    }

    private int distance(Comparison comparison) {
      return rank.apply(comparison.point()).orElse(Integer.MAX_VALUE);
    }

    private Set<Long> nearPoints(List<Comparison> comparisons) {
      return comparisons.stream()
          .filter(this::isNear)
          .map(Comparison::point)
          .collect(Collectors.toSet());
    }

    /**
     * Whether a zero that could have come from anywhere fails a near comparison, as none did yet.
     */
    private boolean hasNewZero(Program program, List<Comparison> comparisons) {
      return searched.addAll(
          comparisons.stream()
              .filter(this::isNear)
              .filter(each -> each.first() != each.second())
              .filter(each -> each.second() == 0 || (each.first() == 0 && !each.constant()))
              .map(each -> site(program, each, Marked.NUMBERS))
              .toList());
    }

    private Site site(Program program, Comparison comparison, Marked marked) {
      return new Site(
          program.call(call).syscall(),
          comparison.point(),
          comparison.constant() ? comparison.first() : 0,
          marked);
    }

    /** Solves the near comparisons whose operands the marks have changed. */
    private void solveMarked(
        Program plain, Program program, Set<Comparison> known, Marked marked, int budget)
        throws InterruptedException {
      if (budget > 0 && !program.equals(plain)) {
        solve(
            program,
            comparisons(program).stream()
                .filter(each -> isNear(each) && !known.contains(each))
                .toList(),
            marked,
            budget);
      }
    }

    /** Returns how many programs it ran. */
    private int solve(Program program, List<Comparison> comparisons, Marked marked, int budget)
        throws InterruptedException {
      Set<Program> done = new HashSet<>();
      Supplier<StoredInputs> stored = Suppliers.memoize(() -> new StoredInputs(program, call));
      List<Comparison> ranked = ranked(dice, comparisons, rank);
      for (Comparison comparison : ranked) {
        Site site = site(program, comparison, marked);
        if (scope == Scope.ALL
            ? tried.count(site) >= MAX_TRIES
            : tried.contains(site) || !isPromising(comparison, ranked.getFirst())) {
          continue;
        }
        List<Program> mutants = mutants(program, comparison, stored);
        tried.add(site, mutants.isEmpty() ? 0 : 1);
        for (Program mutant : mutants) {
          if (done.add(mutant)) {
            executor.run(mutant, RunOptions.FUZZ);
          }
        }
        if (done.size() >= budget) {
          break;
        }
      }
      return done.size();
    }

    private List<Program> mutants(
        Program program, Comparison comparison, Supplier<StoredInputs> stored) {
      boolean near = isNear(comparison);
      List<Operands> operands = operands(comparison, near || dice.oneIn(3));
      List<Program> own = new ArrayList<>(Hints.mutants(program, call, operands));
      List<Program> mutants = new ArrayList<>();
      while (mutants.size() < MUTANTS_PER_COMPARISON && !own.isEmpty()) {
        mutants.add(own.remove(mutants.size() < MOST_PROMISING ? 0 : dice.below(own.size())));
      }
      if (near) {
        Blobs.resized(program, call, operands).stream().limit(MOST_PROMISING).forEach(mutants::add);
        mutants.addAll(stored.get().mutants(dice, operands, MUTANTS_PER_COMPARISON));
      }
      return mutants;
    }
  }

  private static List<Comparison> ranked(
      Dice dice, List<Comparison> comparisons, LongFunction<OptionalInt> rank) {
    NavigableMap<Integer, List<Comparison>> byRank = new TreeMap<>();
    for (Comparison comparison : comparisons) {
      rank.apply(comparison.point())
          .ifPresent(value -> {
            List<Comparison> peers = byRank.computeIfAbsent(value, key -> new ArrayList<>());
            peers.add(comparison);
            Collections.swap(peers, peers.size() - 1, dice.below(peers.size()));
          });
    }
    return byRank.values().stream().flatMap(List::stream).toList();
  }

  /** The other operand, and its neighbours if asked, since the test may be an inequality. */
  private static List<Operands> operands(Comparison comparison, boolean neighbours) {
    List<Operands> operands = new ArrayList<>();
    int spread = neighbours ? 1 : 0;
    for (int offset = -spread; offset <= spread; offset++) {
      operands.add(
          new Operands(comparison.second(), comparison.first() + offset, comparison.size()));
    }
    if (!comparison.constant()) {
      operands.add(new Operands(comparison.first(), comparison.second(), comparison.size()));
    }
    return operands;
  }
}
