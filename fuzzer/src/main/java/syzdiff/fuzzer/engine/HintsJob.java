package syzdiff.fuzzer.engine;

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
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Comparison;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.hints.Hints;
import syzdiff.prog.hints.Operands;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Replaces a call's arguments with the values that the kernel compared them against. */
final class HintsJob {
  /** A comparison is tried this often in all: a second program may get further behind it. */
  private static final int MAX_TRIES = 3;

  /** Hints for one comparison; more means that its operand is a common value such as zero. */
  private static final int MUTANTS_PER_COMPARISON = 6;

  private static final RunOptions COMPARING = RunOptions.FUZZ.withCollect(Collect.COMPARISONS);

  private record Site(Syscall call, long point, long wanted) {}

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
    Result result = executor.run(program, COMPARING);
    if (!result.answered()) {
      return;
    }
    Syscall syscall = program.calls().get(call).syscall();
    Set<Program> done = new HashSet<>();
    for (Comparison comparison : ranked(dice, result.calls().get(call).comparisons(), rank)) {
      List<Program> mutants =
          new ArrayList<>(Hints.mutants(program, call, operands(dice, comparison)));
      long wanted = comparison.constant() ? comparison.first() : 0;
      if (mutants.isEmpty()
          || tried.add(new Site(syscall, comparison.point(), wanted), 1) >= MAX_TRIES) {
        continue;
      }
      for (int i = 0; i < MUTANTS_PER_COMPARISON && !mutants.isEmpty(); i++) {
        Program mutant = mutants.remove(dice.below(mutants.size()));
        if (done.add(mutant)) {
          executor.run(mutant, RunOptions.FUZZ);
        }
      }
      if (done.size() >= budget) {
        return;
      }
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

  /** The other operand, and at times its neighbours, since the test may be an inequality. */
  private static List<Operands> operands(Dice dice, Comparison comparison) {
    List<Operands> operands = new ArrayList<>();
    int spread = dice.oneIn(3) ? 1 : 0;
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
