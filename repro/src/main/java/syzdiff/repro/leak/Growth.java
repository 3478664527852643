package syzdiff.repro.leak;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import syzdiff.executor.request.Result;
import syzdiff.kernel.heap.Counted;
import syzdiff.kernel.heap.Loss;
import syzdiff.prog.program.Program;

/**
 * What one kernel gained while programs were repeated.
 *
 * @param rounds how often the programs ran in each round
 * @param counts before the first round, and after each
 * @param results of one run of each program
 */
record Growth(
    List<Integer> rounds,
    List<Map<Counted, Long>> counts,
    Map<Counted, Loss> losses,
    List<Result> results) {

  /** Two sizes, so that a fixed gain cannot pass for one in step with the count. */
  static final List<Integer> ROUNDS = List.of(8, 16);

  /** Less than this over all rounds is noise, even for clearing the patch. */
  private static final int LEAST_GAIN = 3;

  /** Under emulation, a program that needs a network namespace takes longer. */
  private static final Duration SLOW_PROGRAM = Duration.ofMillis(150);

  private static final Duration REST_STEP = Duration.ofSeconds(5);

  /** The kernel frees these only when thousands have piled up, and KASAN's shadow of them too. */
  private static final String LAZY_CACHE = "vmap_area";

  static Growth measure(CountingVm vm, Program program) throws InterruptedException {
    return measure(vm, List.of(program), ROUNDS, Duration.ZERO);
  }

  /** While the growth stands, the kernel gets up to {@code rest} before the last count. */
  static Growth measure(CountingVm vm, List<Program> programs, List<Integer> rounds, Duration rest)
      throws InterruptedException {
    // The first run sets up what later ones share, and is not counted.
    List<Result> results = vm.run(programs);
    List<Map<Counted, Long>> counts = new ArrayList<>(List.of(vm.count()));
    vm.mark();
    for (int runs : rounds) {
      vm.repeat(programs, runs);
      counts.add(vm.count());
    }
    Growth counted = new Growth(rounds, List.copyOf(counts), Map.of(), results);
    for (long left = rest.dividedBy(REST_STEP); left > 0 && !counted.inStep().isEmpty(); left--) {
      vm.rest(REST_STEP);
      counts.set(rounds.size(), vm.count());
      counted = new Growth(rounds, List.copyOf(counts), Map.of(), results);
    }
    return counted.rising().isEmpty() ? counted : new Growth(rounds, counts, vm.lost(), results);
  }

  /** What rose by at least so much between two counts. */
  static Set<Counted> between(Map<Counted, Long> before, Map<Counted, Long> after, long least) {
    Set<Counted> risen = new HashSet<>();
    after.forEach((kind, count) -> {
      if (count - before.getOrDefault(kind, 0L) >= least) {
        risen.add(kind);
      }
    });
    if (risen.removeIf(
        kind -> kind instanceof Counted.SlabObjects some && some.cache().equals(LAZY_CACHE))) {
      risen.remove(new Counted.Pages());
    }
    return risen;
  }

  /** Whether repeating such programs hundreds of times is out of the question. */
  static boolean areSlow(List<Result> results) {
    Duration total = results.stream().map(Result::elapsed).reduce(Duration.ZERO, Duration::plus);
    return total.compareTo(SLOW_PROGRAM.multipliedBy(results.size())) > 0;
  }

  int runs() {
    return rounds.stream().mapToInt(Integer::intValue).sum();
  }

  long gain(Counted kind) {
    return counts.getLast().getOrDefault(kind, 0L) - counts.getFirst().getOrDefault(kind, 0L);
  }

  long gain(Counted kind, int round) {
    return counts.get(round + 1).getOrDefault(kind, 0L) - counts.get(round).getOrDefault(kind, 0L);
  }

  Loss loss(Counted kind) {
    return losses.getOrDefault(kind, Loss.NONE);
  }

  /** What rose in every round, however slowly. On base, that is enough to clear the patch. */
  Set<Counted> rising() {
    return only(
        between(counts.getFirst(), counts.getLast(), LEAST_GAIN),
        kind -> IntStream.range(0, rounds.size()).allMatch(round -> gain(kind, round) > 0));
  }

  /** Those of them that are lost. */
  Set<Counted> risingAndLost() {
    return only(rising(), kind -> loss(kind).count() >= LEAST_GAIN);
  }

  /**
   * What rose in step with the runs. Half is enough, as an injected fault does not always hit the
   * same allocation.
   */
  Set<Counted> inStep() {
    return only(
        rising(),
        kind ->
            IntStream.range(0, rounds.size())
                .allMatch(round -> 2 * gain(kind, round) >= rounds.get(round)));
  }

  /** Those of them that are lost. */
  Set<Counted> inStepAndLost() {
    return only(inStep(), kind -> 2 * loss(kind).count() >= runs());
  }

  private static Set<Counted> only(Set<Counted> kinds, Predicate<Counted> test) {
    return Set.copyOf(Sets.filter(kinds, test::test));
  }
}
