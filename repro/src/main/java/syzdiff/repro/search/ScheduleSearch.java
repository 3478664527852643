package syzdiff.repro.search;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import syzdiff.executor.request.Collect;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.Frame;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.PreemptionPoints;
import syzdiff.patchfocus.binary.PreemptionPoints.Point;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Recipe;

/** Looks for the schedule behind a crash that came by chance, while two calls ran at once. */
final class ScheduleSearch {
  private static final int MAX_PAIRS = 2;
  private static final int MAX_PLACES = 40;

  /** A kernel that has stopped no call in so many tries cannot. */
  private static final int MAX_MISSES = 4;

  private final Probe probe;
  private final Bench bench;
  private final List<String> stack;
  private final Set<String> changed;
  private int misses;
  private boolean stopped;

  ScheduleSearch(Probe probe, Crash crash, Set<String> changedFunctions) {
    this.probe = probe;
    bench = probe.bench();
    stack = Lists.transform(crash.report().frames(), Frame::function);
    changed = changedFunctions;
  }

  /** Stops either call of each pair that the program runs at once. */
  Optional<Recipe> find(Program program) throws InterruptedException {
    List<Call> plain =
        Lists.transform(program.calls(), call -> call.withProperties(CallProperties.NONE));
    for (int first :
        IntStream.range(0, program.size() - 1)
            .filter(call -> program.call(call).properties().async())
            .limit(MAX_PAIRS)
            .toArray()) {
      List<Call> pair = Lists.transform(plain.subList(first, first + 2), Call::withoutDefinitions);
      // Calls that are repeated race for what they have made themselves.
      int start = program.call(first).properties().rerun() > 0 ? first + 2 : first;
      for (List<Call> order : List.of(pair, pair.reversed()).stream().distinct().toList()) {
        List<Call> calls = new ArrayList<>(plain);
        calls.addAll(start, order);
        Optional<Recipe> found = sweep(new Program(calls), start);
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Recipe> sweep(Program program, int victim) throws InterruptedException {
    Call call = program.call(victim);
    for (Preemption place : places(program, victim)) {
      if (!stopped && misses >= MAX_MISSES) {
        break;
      }
      Recipe recipe =
          Recipe.once(
              program.withCall(
                  victim, call.withProperties(CallProperties.NONE.withPreemption(place))));
      if (bench.run(recipe) instanceof Trial.Survived survived) {
        stopped |= survived.results().getFirst().calls().get(victim).blocked();
        misses++;
      } else if (probe.confirms(recipe)) {
        return Optional.of(recipe);
      }
    }
    return Optional.empty();
  }

  /** In the changed functions, and then down the crash's stack. */
  private List<Preemption> places(Program program, int victim) throws InterruptedException {
    Optional<Path> vmlinux = bench.vmlinux();
    bench.restore();
    if (vmlinux.isEmpty()
        || !(bench.run(Recipe.once(program).withOptions(Recipe.CLEAN.withCollect(Collect.COVERAGE)))
            instanceof Trial.Survived survived)) {
      return List.of();
    }
    ToIntFunction<Point> rank =
        point ->
            changed.contains(point.preemption().function())
                ? 0
                : stack.indexOf(point.preemption().function());
    return PreemptionPoints.passed(
            KernelBinary.open(vmlinux.get()),
            survived.results().getFirst().calls().get(victim).coverage())
        .stream()
        .filter(point -> rank.applyAsInt(point) >= 0)
        .sorted(Comparator.comparingInt(rank).thenComparing(point -> point.preemption().text()))
        .limit(MAX_PLACES)
        .map(Point::preemption)
        .toList();
  }
}
