package syzdiff.app.campaign;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Source;
import syzdiff.fuzzer.queue.PlainQueue;
import syzdiff.fuzzer.queue.RandomQueue;
import syzdiff.fuzzer.queue.Sources;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Repeats on base what runs on the patched kernel, and pairs up the results. */
final class Mirror {
  private static final Logger log = LoggerFactory.getLogger(Mirror.class);

  /** Base sees a random sample of this many waiting programs when it falls behind. */
  private static final int BACKLOG = 4096;

  /** Takes the two results of one program. Must not block. */
  interface Comparer {
    void compare(Program program, Result patched, Result base, boolean reachedPatch);
  }

  private final PatchReach reach;
  private final Comparer comparer;
  private final Set<Syscall> baseCalls;
  private final DoubleSupplier clock;
  private final RandomQueue sample;
  private final PlainQueue certain = new PlainQueue();
  private final LongAdder programs = new LongAdder();
  private final LongAdder calls = new LongAdder();
  private final LongAdder compared = new LongAdder();
  private volatile @Nullable Double firstProgramSeconds;

  Mirror(
      PatchReach reach,
      Comparer comparer,
      Set<Syscall> baseCalls,
      DoubleSupplier clock,
      Dice dice) {
    this.reach = reach;
    this.comparer = comparer;
    this.baseCalls = baseCalls;
    this.clock = clock;
    this.sample = new RandomQueue(BACKLOG, dice);
  }

  /** Wraps the patched kernel's source. */
  Source patched(Source source) {
    return Sources.tee(source, request -> request.whenDone(result -> repeat(request, result)));
  }

  /** The base kernel's source. */
  Source base() {
    return Sources.ordered(certain, sample);
  }

  private void repeat(Request original, Result result) {
    if (result.outcome() == Result.Outcome.LOST) {
      return;
    }
    count(result);
    if (log.isTraceEnabled()) {
      log.trace(
          "{} in {} us, {}: {}",
          result.outcome(),
          result.elapsed().toNanos() / 1000,
          original.options(),
          original.program().syscalls());
    }
    Program program = original.program();
    PatchReach.Contact contact = reach.observe(program, result);
    // Calls that base lacks are reported once, as such; the rest of the program still runs there.
    Program portable = program.retainCalls(baseCalls::contains);
    Request twin = new Request(portable, original.options().withCollect(Collect.NOTHING));
    if (result.answered() && portable.size() == program.size()) {
      // Only the outcomes are compared, and thousands of these wait, so the feedback is dropped.
      Result outcome = withoutFeedback(result);
      twin.whenDone(base -> {
        if (base.answered()) {
          compared.increment();
          comparer.compare(program, outcome, base, contact != PatchReach.Contact.NONE);
        }
      });
    }
    if (contact == PatchReach.Contact.NEWLY_REACHED || !result.answered()) {
      certain.submit(twin);
    } else {
      sample.submit(twin);
    }
  }

  private static Result withoutFeedback(Result result) {
    List<CallResult> bare = result.calls().stream().map(CallResult::withoutFeedback).toList();
    return new Result(result.outcome(), bare, CallResult.NOT_RUN, result.elapsed());
  }

  private void count(Result result) {
    if (firstProgramSeconds == null) {
      firstProgramSeconds = clock.getAsDouble();
    }
    programs.increment();
    calls.add(result.calls().stream().filter(c -> c.state() != CallResult.State.NOT_RUN).count());
  }

  long programs() {
    return programs.sum();
  }

  long calls() {
    return calls.sum();
  }

  long compared() {
    return compared.sum();
  }

  @Nullable Double firstProgramSeconds() {
    return firstProgramSeconds;
  }
}
