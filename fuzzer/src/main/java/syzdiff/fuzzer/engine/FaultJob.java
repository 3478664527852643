package syzdiff.fuzzer.engine;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;

/**
 * Fails the allocations of a call in turn. A call may have thousands, in long runs that all fail
 * alike, so the later ones are sampled, and bisected wherever two samples differ.
 */
final class FaultJob {
  private static final int EACH_UP_TO = 60;

  /** Beyond those, a sample is this part of the way further on than the one before. */
  private static final int STRIDE_DIVISOR = 6;

  private static final int MAX_SAMPLES = 90;
  private static final int MAX_RUNS = 160;

  /** What a fault did, as far as the watched points show. */
  private record Effect(boolean injected, int errno, long path) {
    static final Effect UNKNOWN = new Effect(true, -1, 0);
  }

  private record Gap(int from, int to) {}

  private final ProgramExecutor executor;
  private final Program program;
  private final int call;
  private final BiConsumer<Program, CallResult> observer;
  private final NavigableMap<Integer, Effect> effects = new TreeMap<>();

  /**
   * @param observer takes each program whose fault was injected, with the result of that call
   */
  FaultJob(
      ProgramExecutor executor,
      Program program,
      int call,
      BiConsumer<Program, CallResult> observer) {
    this.executor = executor;
    this.program = program;
    this.call = call;
    this.observer = observer;
  }

  void run() throws InterruptedException {
    for (int nth = 1; effects.size() < MAX_SAMPLES && inject(nth).injected(); ) {
      nth += nth < EACH_UP_TO ? 1 : nth / STRIDE_DIVISOR;
    }
    Deque<Gap> gaps = new ArrayDeque<>();
    // The last allocations have the most to undo, so their gaps come first.
    for (Map.Entry<Integer, Effect> sample : effects.entrySet()) {
      Integer next = effects.higherKey(sample.getKey());
      if (next != null) {
        gaps.addFirst(new Gap(sample.getKey(), next));
      }
    }
    while (!gaps.isEmpty() && effects.size() < MAX_RUNS) {
      Gap gap = gaps.removeFirst();
      int middle = (gap.from() + gap.to()) / 2;
      if (middle > gap.from() && !Objects.equals(effects.get(gap.from()), effects.get(gap.to()))) {
        inject(middle);
        gaps.addLast(new Gap(middle, gap.to()));
        gaps.addLast(new Gap(gap.from(), middle));
      }
    }
  }

  private Effect inject(int nth) throws InterruptedException {
    Program faulty =
        program.withCall(
            call, program.call(call).withProperties(CallProperties.NONE.withFailNth(nth)));
    Result result = executor.run(faulty, RunOptions.FUZZ);
    Effect effect = Effect.UNKNOWN;
    if (result.answered()) {
      CallResult own = result.calls().get(call);
      effect = new Effect(own.faultInjected(), own.errno(), Arrays.stream(own.watched()).sum());
      if (own.faultInjected()) {
        observer.accept(faulty, own);
      }
    }
    effects.put(nth, effect);
    return effect;
  }
}
