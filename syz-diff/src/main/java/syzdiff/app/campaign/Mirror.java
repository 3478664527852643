package syzdiff.app.campaign;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.AtomicDouble;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.evidence.Exercise;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.request.Source;
import syzdiff.fuzzer.queue.PlainQueue;
import syzdiff.fuzzer.queue.RandomQueue;
import syzdiff.fuzzer.queue.Sources;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/**
 * Repeats on base what runs on the patched kernel, and pairs up the results. What reaches the patch
 * in a light VM is repeated with every detector as well.
 */
final class Mirror {
  private static final Logger log = LoggerFactory.getLogger(Mirror.class);

  /** Base sees a random sample of this many waiting programs when it falls behind. */
  private static final int BACKLOG = 4096;

  /** Of the programs that stay away from the patch, base runs one in this many. */
  private static final int FAR_SAMPLE = 16;

  /**
   * Base repeats all programs in the changed code until it has run this many of them, and every
   * removed check has refused one.
   */
  private static final int THOROUGH = 300;

  /** From then on it repeats one in this many, and leaves the cores to the search. */
  private static final int NEAR_SAMPLE = 3;

  /** About this many of the latest programs tell what share enters the changed code. */
  private static final int RECENT = 100;

  /** Must not block. */
  interface Comparer {
    /** Takes the two results of one program. */
    void compare(Program program, Result patched, Result base, boolean reachedPatch);

    /** Takes each run of the patched kernel that reached the patch, with its feedback. */
    void reached(Program program, Result patched);
  }

  private final PatchReach reach;
  private final RemovedReach removed;
  private final Comparer comparer;
  private final Set<Syscall> baseCalls;
  private final DoubleSupplier clock;
  private final Cache<Integer, Boolean> mirrored =
      CacheBuilder.newBuilder().maximumSize(BACKLOG).build();
  private final RandomQueue sample;
  private final PlainQueue certain = new PlainQueue();
  private final RandomQueue fullSample;
  private final PlainQueue fullCertain = new PlainQueue();
  private final LongAdder programs = new LongAdder();
  private final LongAdder calls = new LongAdder();
  private final LongAdder tried = new LongAdder();
  private final AtomicDouble enteringShare = new AtomicDouble();
  private final LongAdder compared = new LongAdder();
  private final LongAdder exercising = new LongAdder();
  private final LongAdder exercisingCompared = new LongAdder();
  private volatile @Nullable Double firstProgramSeconds;

  Mirror(
      PatchReach reach,
      RemovedReach removed,
      Comparer comparer,
      Set<Syscall> baseCalls,
      DoubleSupplier clock,
      Dice dice) {
    this.reach = reach;
    this.removed = removed;
    this.comparer = comparer;
    this.baseCalls = baseCalls;
    this.clock = clock;
    this.sample = new RandomQueue(BACKLOG, dice.fork());
    this.fullSample = new RandomQueue(BACKLOG, dice);
  }

  /** The source of the patched kernel's light VMs. */
  Source light(Source fuzzer) {
    return Sources.tee(fuzzer, request -> request.whenDone(result -> ranLight(request, result)));
  }

  /** The source of the patched kernel's other VMs. */
  Source full(Source fuzzer) {
    return Sources.ordered(
        Sources.tee(
            Sources.ordered(fullCertain, () -> mostEnter() ? null : fullSample.next()),
            request -> request.whenDone(result -> ranAgain(request.program(), result))),
        Sources.tee(fuzzer, request -> request.whenDone(result -> ranFull(request, result))));
  }

  /**
   * A new program is then nearly as likely to test the patch as a repeated one, and may find more.
   */
  private boolean mostEnter() {
    return enteringShare.get() > 0.5;
  }

  /** Has a program run with every detector, ahead of the sample. */
  void runFull(Program program) {
    fullCertain.submit(new Request(program, RunOptions.FUZZ));
  }

  private void ranLight(Request request, Result result) {
    PatchReach.Contact contact = repeat(request, result);
    if (contact == PatchReach.Contact.NEWLY_REACHED) {
      runFull(request.program());
    } else if (contact != PatchReach.Contact.NONE) {
      fullSample.submit(new Request(request.program(), RunOptions.FUZZ));
    }
  }

  private void ranFull(Request request, Result result) {
    PatchReach.Contact contact = repeat(request, result);
    if (result.answered()) {
      exercised(result, contact);
    }
  }

  private void ranAgain(Program program, Result result) {
    if (result.answered()) {
      count(result);
      exercised(result, reach.observe(program, result));
    }
  }

  /** Only a run with every detector speaks for the patch. */
  private void exercised(Result result, PatchReach.Contact contact) {
    reach.countEntries(result);
    if (contact.reached() || !reach.hasTargets()) {
      exercising.increment();
    }
  }

  /** The base kernel's source. */
  Source base() {
    return Sources.ordered(certain, sample);
  }

  private PatchReach.Contact repeat(Request original, Result result) {
    if (result.outcome() == Result.Outcome.LOST) {
      return PatchReach.Contact.NONE;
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
    tried.increment();
    if (contact.reached() && result.answered()) {
      comparer.reached(program, result);
    }
    int entered = contact == PatchReach.Contact.NONE ? 0 : 1;
    enteringShare.updateAndGet(share -> share + (entered - share) / RECENT);
    if (contact == PatchReach.Contact.NEWLY_REACHED || !result.answered()) {
      certain.submit(twin(original, result, contact));
    } else if (isSampled(result, contact) && isNew(program)) {
      sample.submit(twin(original, result, contact));
    }
    return contact;
  }

  /** Triage and hints run a program several times. Base needs it once. */
  private boolean isNew(Program program) {
    return mirrored.asMap().put(program.hashCode(), true) == null;
  }

  private boolean isSampled(Result result, PatchReach.Contact contact) {
    if (contact == PatchReach.Contact.NONE) {
      return !reach.hasTargets() || tried.sum() % FAR_SAMPLE == 0;
    }
    return exercisingCompared.sum() < THOROUGH
        || removed.awaitsInput()
        || tried.sum() % NEAR_SAMPLE == 0
        || result.calls().stream().anyMatch(call -> call.signal().length > 0);
  }

  private Request twin(Request original, Result result, PatchReach.Contact contact) {
    Program program = original.program();
    // Calls that base lacks are reported once, as such; the rest of the program still runs there.
    Program portable = program.retainCalls(baseCalls::contains);
    boolean traced = removed.hasPoints() && contact != PatchReach.Contact.NONE;
    Request twin =
        new Request(
            portable,
            original.options().withCollect(traced ? Collect.NEW_SIGNAL : Collect.NOTHING));
    boolean comparable = result.answered() && portable.size() == program.size();
    // Only the outcomes are compared, and thousands of these wait, so most feedback is dropped.
    Result outcome = withoutFeedback(result);
    twin.whenDone(base -> {
      if (!base.answered()) {
        return;
      }
      if (contact.reached() || !reach.hasTargets()) {
        exercisingCompared.increment();
      }
      if (traced) {
        removed.observe(portable, base);
      }
      if (comparable) {
        compared.increment();
        comparer.compare(program, outcome, base, contact.reached());
      }
    });
    return twin;
  }

  /**
   * How much the changed code has run. The texts of the programs that it names join {@code texts}.
   */
  Exercise exercise(Map<String, String> texts) {
    return new Exercise(
        exercising.sum(), exercisingCompared.sum(), reach.entries(), removed.lines(texts));
  }

  private Result withoutFeedback(Result result) {
    List<CallResult> bare = result.calls().stream().map(reach::slim).toList();
    return new Result(result.outcome(), bare, CallResult.NOT_RUN, result.elapsed());
  }

  private void count(Result result) {
    if (firstProgramSeconds == null) {
      firstProgramSeconds = clock.getAsDouble();
    }
    programs.increment();
    calls.add(result.calls().stream().filter(c -> c.state() != CallResult.State.NOT_RUN).count());
  }

  long exercising() {
    return exercising.sum();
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
