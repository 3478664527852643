package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/** Keeps the figures of {@link BehaviourStatistics}. Thread-safe. */
final class Counters {
  /** More than any call has errnos. The guest chooses them, so they have a limit. */
  private static final int MAX_STATES = 64;

  private static final class ForCall {
    long occurrences;
    long mismatches;
    final Set<String> states = new TreeSet<>();
  }

  private final Map<Syscall, ForCall> calls = new HashMap<>();
  private long programs;
  private long mismatching;
  private long flaky;
  private long confirmed;

  synchronized void compared(
      Program program, Result patched, Result base, List<Difference> differences) {
    programs++;
    mismatching += differences.isEmpty() ? 0 : 1;
    for (int index = 0, end = Difference.comparableCalls(program); index < end; index++) {
      Syscall call = program.call(index).syscall();
      ForCall counts = countsOf(call);
      counts.occurrences++;
      if (counts.states.size() < MAX_STATES) {
        counts.states.add(Answer.of(call, patched.calls().get(index)).ending());
        counts.states.add(Answer.of(call, base.calls().get(index)).ending());
      }
    }
    differences.forEach(
        difference -> countsOf(program.call(difference.call()).syscall()).mismatches++);
  }

  private ForCall countsOf(Syscall call) {
    return calls.computeIfAbsent(call, unused -> new ForCall());
  }

  synchronized void rerun(boolean held) {
    if (held) {
      confirmed++;
    } else {
      flaky++;
    }
  }

  synchronized BehaviourStatistics snapshot() {
    List<BehaviourStatistics.CallStatistics> rows = new ArrayList<>();
    calls.forEach((call, counts) ->
        rows.add(
            new BehaviourStatistics.CallStatistics(
                call.name(), counts.occurrences, counts.mismatches, List.copyOf(counts.states))));
    rows.sort(Comparator.comparing(BehaviourStatistics.CallStatistics::call));
    return new BehaviourStatistics(programs, mismatching, flaky, confirmed, rows);
  }
}
