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
import java.util.function.LongFunction;
import java.util.function.Supplier;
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
import syzdiff.prog.program.DataArg;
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

  private record Site(Syscall call, long point, long wanted, boolean marked) {}

  private final Multiset<Site> tried = ConcurrentHashMultiset.create();

  /**
   * @param rank orders the comparisons by their address, and leaves out those with no rank
   */
  void run(
      Dice dice,
      ProgramExecutor executor,
      Program program,
      int call,
      LongFunction<OptionalInt> rank,
      int budget)
      throws InterruptedException {
    int left = budget - solve(dice, executor, program, call, rank, budget, false);
    Program marked = Blobs.marked(program, call);
    if (left > 0 && !marked.equals(program)) {
      solve(dice, executor, marked, call, rank, left, true);
    }
  }

  /** Returns how many programs it ran. */
  private int solve(
      Dice dice,
      ProgramExecutor executor,
      Program program,
      int call,
      LongFunction<OptionalInt> rank,
      int budget,
      boolean marked)
      throws InterruptedException {
    Result result = executor.run(program, COMPARING);
    if (!result.answered()) {
      return budget;
    }
    Syscall syscall = program.calls().get(call).syscall();
    Set<Program> done = new HashSet<>();
    Supplier<StoredInputs> stored = Suppliers.memoize(() -> new StoredInputs(program, call));
    for (Comparison comparison : ranked(dice, result.calls().get(call).comparisons(), rank)) {
      Site site =
          new Site(
              syscall, comparison.point(), comparison.constant() ? comparison.first() : 0, marked);
      boolean near = rank.apply(comparison.point()).orElseThrow() <= Aim.CALL_DISTANCE;
      if (tried.count(site) >= MAX_TRIES || (marked && !near)) {
        continue;
      }
      List<Operands> operands = operands(comparison, near || dice.oneIn(3));
      List<Program> own = new ArrayList<>(Hints.mutants(program, call, operands));
      List<Program> mutants = new ArrayList<>();
      while (mutants.size() < MUTANTS_PER_COMPARISON && !own.isEmpty()) {
        mutants.add(own.remove(mutants.size() < MOST_PROMISING ? 0 : dice.below(own.size())));
      }
      if (marked) {
        // The others have had their turn, with the buffer as it was.
        mutants.removeIf(mutant ->
            mutant.call(call).find(DataArg.class).equals(program.call(call).find(DataArg.class)));
      } else if (near) {
        Blobs.resized(program, call, operands).stream().limit(MOST_PROMISING).forEach(mutants::add);
        mutants.addAll(stored.get().mutants(dice, operands, MUTANTS_PER_COMPARISON));
      }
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
