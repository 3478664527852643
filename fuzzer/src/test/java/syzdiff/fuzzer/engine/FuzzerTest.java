package syzdiff.fuzzer.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Ints;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

@Timeout(120)
class FuzzerTest {
  private static final Target TARGET = Descriptions.bundled();
  private static final Set<Syscall> ENABLED = EnabledCalls.resolve(TARGET, Map.of()).enabled();

  private final FakeKernel kernel = new FakeKernel();
  private final List<Input> admitted = new CopyOnWriteArrayList<>();

  private Fuzzer fuzzer(Aim aim, boolean coverage) {
    var abilities = new FuzzerSetup.Abilities(coverage, coverage, coverage, false);
    return new Fuzzer(
        new FuzzerSetup(TARGET, ENABLED, Set.of(), abilities, aim, targets -> aim, 1),
        new FuzzerListener() {
          @Override
          public void watch(LongSet points) {}

          @Override
          public void admitted(Input input, long[] points) {
            admitted.add(input);
          }
        },
        Dice.seeded(1));
  }

  private void runUntil(Fuzzer fuzzer, BiPredicate<Request, Result> done) {
    while (!Thread.currentThread().isInterrupted()) {
      Request request = fuzzer.next();
      Result result = kernel.run(request);
      request.complete(result);
      if (done.test(request, result)) {
        return;
      }
    }
    throw new AssertionError("the fuzzer never got there");
  }

  @Test
  void hintsAndFaultsLeadThroughAMagicValueToAnErrorPath() {
    Long2IntMap distances =
        new Long2IntOpenHashMap(
            new long[] {FakeKernel.ENTRY, FakeKernel.MAGIC_BRANCH, FakeKernel.FAULT_BRANCH},
            new int[] {2, 1, 0});
    Aim aim =
        new Aim(
            List.of(),
            LongSet.of(FakeKernel.FAULT_BRANCH),
            distances,
            distances.keySet(),
            Map.of(),
            List.of(),
            Set.of());
    try (Fuzzer fuzzer = fuzzer(aim, true)) {
      Predicate<Input> reaches =
          input -> Ints.contains(input.signal(), (int) FakeKernel.FAULT_BRANCH);
      runUntil(fuzzer, (request, result) -> admitted.stream().anyMatch(reaches));
      Program found = admitted.stream().filter(reaches).findFirst().orElseThrow().program();
      assertThat(ProgramText.format(found)).contains("5eed1234) (fail_nth: 2)").hasLineCount(1);
    }
  }

  @Test
  void flakySignalAloneDoesNotGetAProgramIntoTheCorpus() {
    try (Fuzzer fuzzer = fuzzer(Aim.ofAreas(List.of()), true)) {
      runUntil(fuzzer, (request, result) -> admitted.size() >= 200);
      // Every call of every program has a flaky edge, but only its first run has a stable one.
      assertThat(
              admitted.stream()
                  .map(Input::syscall)
                  .filter(call -> !Set.of("eventfd", "alarm").contains(call.name())))
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void withNoAimACorpusLargerThanTheBacklogIsTakenInWhole() {
    List<Program> corpus =
        IntStream.range(0, 5000)
            .mapToObj(i ->
                ProgramText.parse(
                    TARGET, "alarm(" + (FakeKernel.OWN_POINTS + i) + ")", Strictness.STRICT))
            .toList();
    Set<Long> missing =
        LongStream.range(0, corpus.size())
            .mapToObj(i -> FakeKernel.OWN_POINTS + i)
            .collect(Collectors.toSet());
    try (Fuzzer fuzzer = fuzzer(Aim.ofAreas(List.of()), true)) {
      fuzzer.addCandidates(
          corpus.stream().map(program -> new Candidate(program, true, true)).toList());
      runUntil(
          fuzzer,
          (request, result) -> {
            if (request.options().fresh()) {
              result
                  .calls()
                  .forEach(call -> Arrays.stream(call.coverage()).forEach(missing::remove));
            }
            return missing.isEmpty();
          });
      assertThat(fuzzer.spent().get(Activity.CANDIDATES)).isGreaterThan(2 * corpus.size());
    }
  }

  @Test
  void aProgramOnWhichTheKernelsDifferKeepsGettingSequels() {
    Program divergent = ProgramText.parse(TARGET, "alarm(0x1234567)", Strictness.STRICT);
    Long2IntMap distances = new Long2IntOpenHashMap(new long[] {FakeKernel.ENTRY}, new int[] {0});
    LongSet targets = distances.keySet();
    Aim aim = new Aim(List.of(), targets, distances, targets, Map.of(), List.of(), Set.of());
    AtomicInteger left = new AtomicInteger(300);
    try (Fuzzer fuzzer = fuzzer(aim, false)) {
      fuzzer.pursue(divergent);
      runUntil(
          fuzzer,
          (request, result) ->
              request.program().size() > 1
                  && request.program().call(0).equals(divergent.call(0))
                  && left.decrementAndGet() == 0);

      assertThat(fuzzer.spent().getOrDefault(Activity.EXPLORE, 0)).isLessThan(5000);
    }
  }

  @Test
  void aCallOnWhichTheKernelsDifferMeetsTheUsesOfTheFirstPrograms() {
    String open = "r0 = eventfd(0x77)\n";
    String odd = "lseek(r0, 0x1234567, 0x0)\n";
    String use = "ftruncate(r0, 0x7654321)\n";
    Long2IntMap distances = new Long2IntOpenHashMap(new long[] {FakeKernel.ENTRY}, new int[] {0});
    LongSet targets = distances.keySet();
    Aim aim = new Aim(List.of(), targets, distances, targets, Map.of(), List.of(), Set.of());
    try (Fuzzer fuzzer = fuzzer(aim, true)) {
      fuzzer.addSeeds(List.of(ProgramText.parse(TARGET, open + use, Strictness.STRICT)));
      fuzzer.pursue(ProgramText.parse(TARGET, "r0 = eventfd(0x1)\n" + odd, Strictness.STRICT));
      runUntil(
          fuzzer,
          (request, result) -> ProgramText.format(request.program()).equals(open + odd + use));

      assertThat(fuzzer.spent().getOrDefault(Activity.EXPLORE, 0)).isLessThan(500);
    }
  }

  @Test
  void seedsRunFirst() {
    Program seed = ProgramText.parse(TARGET, "eventfd(0x77)", Strictness.STRICT);
    try (Fuzzer fuzzer = fuzzer(Aim.ofAreas(List.of()), true)) {
      fuzzer.addSeeds(List.of(seed));
      assertThat(fuzzer.next().program()).isEqualTo(seed);
    }
  }

  @Test
  void aBlindFuzzerAsksForNoCoverageAndKeepsNothing() {
    try (Fuzzer fuzzer = fuzzer(Aim.ofAreas(List.of()), false)) {
      AtomicInteger left = new AtomicInteger(500);
      runUntil(
          fuzzer,
          (request, result) -> {
            assertThat(request.options().collect()).isEqualTo(Collect.NOTHING);
            return left.decrementAndGet() == 0;
          });
      assertThat(admitted).isEmpty();
    }
  }

  @Test
  void theThrottleHoldsBackTheCallThatCrashesAndNotItsCompany() {
    Program common = ProgramText.parse(TARGET, "eventfd(0x0)", Strictness.STRICT);
    Program crashing = common.concat(ProgramText.parse(TARGET, "getpid()", Strictness.STRICT));
    Throttle throttle = new Throttle(Dice.seeded(1));
    for (int i = 0; i < 500; i++) {
      throttle.ran(common);
    }
    for (int i = 0; i < 3; i++) {
      throttle.crashed(crashing);
    }
    assertThat(IntStream.range(0, 1000).filter(i -> throttle.admits(common))).hasSize(1000);
    assertThat(IntStream.range(0, 1000).filter(i -> throttle.admits(crashing)).count())
        .isBetween(1L, 100L);
  }
}
