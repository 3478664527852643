package syzdiff.repro.leak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.kernel.heap.Counted;
import syzdiff.kernel.heap.Loss;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.AbandonedException;

/** A kernel whose calls leave objects behind by rules. Each reservation starts with none. */
final class FakeHeap implements CountingVm.Lender {
  /** Each call has so many fault points. */
  static final int FAULT_POINTS = 5;

  enum Fate {
    LOST,
    HELD,
    /** Held, and from then on every call leaves one. */
    BLOCKING,
    FREED_BY_TIMER
  }

  private record Rule(Predicate<Call> when, Counted kind, Fate fate, long limit) {}

  private final List<Rule> rules = new ArrayList<>();
  Predicate<Call> refuses = call -> false;
  boolean broken;
  Duration programTime = Duration.ZERO;
  int runs;

  FakeHeap leaves(Predicate<Call> when, Counted kind, Fate fate) {
    return leaves(when, kind, fate, Long.MAX_VALUE);
  }

  FakeHeap leaves(Predicate<Call> when, Counted kind, Fate fate, long limit) {
    rules.add(new Rule(when, kind, fate, limit));
    return this;
  }

  /** Each system call has one coverage point, and another for its failure. */
  static long point(Call call) {
    return 2L * call.syscall().name().hashCode() + (isFaulted(call) ? 1 : 0);
  }

  private static boolean isFaulted(Call call) {
    return call.properties().failNth() > 0 && call.properties().failNth() <= FAULT_POINTS;
  }

  Result resultOf(Program program) {
    List<CallResult> calls =
        program.calls().stream()
            .map(call ->
                new CallResult(
                    CallResult.State.FINISHED,
                    false,
                    isFaulted(call),
                    refuses.test(call) ? 22 : isFaulted(call) ? 12 : 0,
                    0,
                    new int[0],
                    new long[0],
                    new long[] {point(call)},
                    List.of()))
            .toList();
    return new Result(Result.Outcome.COMPLETED, calls, CallResult.NOT_RUN, programTime);
  }

  @Override
  public CountingVm reserve() {
    return new Life();
  }

  private final class Life implements CountingVm {
    private final Map<Counted, Long> counts = new HashMap<>();
    private Map<Counted, Long> marked = Map.of();

    @Override
    public List<Result> run(List<Program> programs) {
      if (broken) {
        throw new AbandonedException("the VM broke");
      }
      runs += (int) programs.stream().filter(program -> !program.isEmpty()).count();
      programs.forEach(program -> program.calls().forEach(this::run));
      return programs.stream().map(FakeHeap.this::resultOf).toList();
    }

    private void run(Call call) {
      for (Rule rule : rules) {
        if (rule.when().test(call)
            || (rule.fate() == Fate.BLOCKING && counts.containsKey(rule.kind()))) {
          counts.merge(rule.kind(), 1L, (old, one) -> Math.min(rule.limit(), old + one));
        }
      }
    }

    @Override
    public Map<Counted, Long> count() {
      return Map.copyOf(counts);
    }

    @Override
    public void mark() {
      marked = count();
    }

    @Override
    public Map<Counted, Loss> lost() {
      Map<Counted, Loss> losses = new HashMap<>();
      for (Rule rule : rules) {
        long gain = counts.getOrDefault(rule.kind(), 0L) - marked.getOrDefault(rule.kind(), 0L);
        if (rule.fate() == Fate.LOST && gain > 0) {
          losses.put(rule.kind(), new Loss(gain, gain));
        }
      }
      return losses;
    }

    @Override
    public void rest(Duration time) {
      rules.stream()
          .filter(rule -> rule.fate() == Fate.FREED_BY_TIMER)
          .forEach(rule -> counts.remove(rule.kind()));
    }

    @Override
    public void restore() {
      counts.clear();
    }

    @Override
    public void close() {}
  }
}
