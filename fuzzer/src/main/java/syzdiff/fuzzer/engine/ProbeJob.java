package syzdiff.fuzzer.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.linux.DeviceCalls.Rest;
import syzdiff.prog.program.Program;

/**
 * Searches for the answers with which a driver's probe succeeds. A probe gives up soon after the
 * value that it dislikes, so the search changes the last few reads, and goes on from each change
 * that takes the driver further.
 */
final class ProbeJob {
  private static final RunOptions COMPARING = RunOptions.FUZZ.withCollect(Collect.COMPARISONS);

  /** An error path may itself read a little. */
  private static final int LAST_READS = 5;

  private static final int HINTS_PER_READ = 6;

  /** A driver that crashes this often lacks something that answers cannot give. */
  private static final int MAX_CRASHES = 4;

  /** Noise comes first, as only its values can be told apart in comparisons. */
  private static final List<Rest> RESTS = List.of(Rest.NOISE, Rest.ZEROS, Rest.ONES, Rest.ECHO);

  /** {@code readsBefore} is how far the probe got before this change. */
  private record Attempt(List<Long> values, Rest rest, int readsBefore) {}

  private final ProgramExecutor executor;
  private final Program probe;
  private final LongPredicate inDriver;
  private final Deque<Attempt> waiting = new ArrayDeque<>();
  private final Set<Program> tried = new HashSet<>();
  private final Set<ProbeTrace.Site> knownSites = new HashSet<>();
  private final Set<Long> knownAddresses = new HashSet<>();
  private int crashes;

  ProbeJob(ProgramExecutor executor, Program probe, LongPredicate inDriver) {
    this.inDriver = inDriver;
    this.executor = executor;
    this.probe = probe;
    RESTS.forEach(rest -> waiting.add(new Attempt(List.of(), rest, 0)));
  }

  /** Goes on where the last call stopped. The answer is the probe with answers that work. */
  Optional<Program> run(int programs) throws InterruptedException {
    for (int limit = tried.size() + programs; tried.size() < limit && !waiting.isEmpty(); ) {
      Attempt attempt = waiting.removeFirst();
      Program program = DeviceCalls.withAnswers(probe, attempt.values(), attempt.rest());
      Result result = tried.add(program) ? executor.run(program, COMPARING) : null;
      if (result == null || !result.answered()) {
        if (result != null && ++crashes == MAX_CRASHES) {
          waiting.clear();
        }
        continue;
      }
      CallResult bind = result.calls().get(DeviceCalls.PROBE);
      ProbeTrace trace = ProbeTrace.of(bind, inDriver);
      if (trace.succeeded()) {
        return Optional.of(program);
      }
      boolean novel = knownSites.addAll(trace.sites());
      if (knownAddresses.addAll(trace.sites().stream().map(ProbeTrace.Site::address).toList())) {
        executor.run(program, RunOptions.FUZZ);
      }
      if (novel || trace.reads().size() > attempt.readsBefore()) {
        queueChanges(trace, attempt);
      }
    }
    return Optional.empty();
  }

  boolean isExhausted() {
    return waiting.isEmpty();
  }

  /** Each kind of rest is tried before any is searched from; otherwise the newest goes first. */
  private void queueChanges(ProbeTrace trace, Attempt from) {
    List<Attempt> hinted = new ArrayList<>();
    List<Attempt> blind = new ArrayList<>();
    int count = trace.reads().size();
    for (int read = count - 1; read >= Math.max(0, count - LAST_READS); read--) {
      trace.assembledAt(read).stream()
          .limit(HINTS_PER_READ)
          .forEach(values -> hinted.add(new Attempt(values, from.rest(), count)));
      for (long value : trace.wantedAt(read).stream().limit(HINTS_PER_READ).toList()) {
        hinted.add(changed(trace, from.rest(), read, value));
      }
      for (long value : List.of(~trace.reads().get(read).value(), 0L, -1L, 1L)) {
        blind.add(changed(trace, from.rest(), read, value));
      }
    }
    hinted.addAll(blind);
    if (from.values().isEmpty()) {
      waiting.addAll(hinted);
    } else {
      hinted.reversed().forEach(waiting::addFirst);
    }
  }

  private static Attempt changed(ProbeTrace trace, Rest rest, int read, long value) {
    List<Long> values = new ArrayList<>(trace.values());
    values.set(read, value);
    return new Attempt(values, rest, values.size());
  }
}
