package syzdiff.repro.behaviour;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.lab.CallReach;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.output.ReadBack;

/**
 * The programs whose data is worth comparing next. There is time for few, so the changed functions
 * share it equally, and each way of using one gets its turn, however rare it is. Thread-safe.
 */
final class DataSamples {
  private static final int MAX_USES = 2048;

  /**
   * A call that fails has seldom returned or stored anything, so its turn comes this much later.
   */
  private static final int FAILURE_COST = 8;

  /** A program, and a call of it that runs changed lines of these functions. */
  record Reaching(Program program, int call, List<String> functions) {
    Reaching with(Program other) {
      return new Reaching(other, call, functions);
    }
  }

  /** A call through changed code, and perhaps a later one that returns data. */
  private record Usage(Syscall call, List<String> functions, int errno, @Nullable Syscall reader) {
    int cost() {
      return errno == 0 ? 1 : FAILURE_COST;
    }
  }

  private final PatchFacts patch;

  @GuardedBy("this")
  private final Map<Usage, Reaching> waiting = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Map<Usage, Integer> turns = new HashMap<>();

  /** By the changed functions of the samples. */
  @GuardedBy("this")
  private final Map<List<String>, Double> secondsSpent = new HashMap<>();

  /** The turn of the last sample, from which a new usage starts so that it starves no other. */
  @GuardedBy("this")
  private int now;

  DataSamples(PatchFacts patch) {
    this.patch = patch;
  }

  /** Takes a run on the patched kernel that has its watched points. */
  void offer(Program whole, Result result) {
    int end = Difference.comparableCalls(whole);
    Program program = whole.retainIndices(index -> index < end);
    Reaching last = null;
    for (int index = 0; index < end && result.outcome() == Result.Outcome.COMPLETED; index++) {
      CallResult own = result.calls().get(index);
      Syscall call = program.call(index).syscall();
      CallReach reach = patch.reachOf().apply(own);
      if (reach.ranChangedLine()) {
        last = new Reaching(program, index, reach.functions());
        put(new Usage(call, reach.functions(), own.errno(), null), last);
      } else if (last != null
          && own.succeeded()
          && ReadBack.returnsData(call)
          && sharesResource(last, index)) {
        int errno = result.calls().get(last.call()).errno();
        put(new Usage(program.call(last.call()).syscall(), last.functions(), errno, call), last);
      }
    }
  }

  private static boolean sharesResource(Reaching reaching, int other) {
    var used = reaching.program().call(other).usedVariables();
    var call = reaching.program().call(reaching.call());
    return used.intersects(call.usedVariables()) || used.intersects(call.definedVariables());
  }

  private synchronized void put(Usage usage, Reaching sample) {
    if (turns.size() < MAX_USES) {
      turns.putIfAbsent(usage, now + usage.cost());
    }
    if (turns.containsKey(usage)) {
      waiting.put(usage, sample);
    }
  }

  synchronized void spent(Reaching sample, double seconds) {
    secondsSpent.merge(sample.functions(), seconds, Double::sum);
  }

  synchronized Optional<Reaching> next() {
    if (waiting.isEmpty()) {
      return Optional.empty();
    }
    Map<Usage, Integer> due = turns;
    Map<List<String>, Double> spent = secondsSpent;
    Usage usage =
        Collections.min(
            waiting.keySet(),
            Comparator.<Usage>comparingDouble(each -> spent.getOrDefault(each.functions(), 0.0))
                .thenComparing(each -> due.getOrDefault(each, 0)));
    now = Math.max(now, turns.getOrDefault(usage, 0));
    turns.put(usage, now + usage.cost());
    return Optional.ofNullable(waiting.remove(usage));
  }
}
