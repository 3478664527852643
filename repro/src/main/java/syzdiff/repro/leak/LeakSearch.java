package syzdiff.repro.leak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.heap.Counted;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.leak.LeakCandidates.Candidate;

/** One turn of the leak check, from the waiting programs to a finding. One thread takes turns. */
final class LeakSearch {
  private static final Logger log = LoggerFactory.getLogger(LeakSearch.class);

  /** Of a turn's time, for finding error paths. */
  private static final double EXPLORING_SHARE = 0.2;

  /** Of a turn's time, for running the batch. The counts take the rest. */
  private static final double RUNNING_SHARE = 0.6;

  private final Lab lab;
  private final LeakCandidates candidates;
  private final CountingVm.Lender patched;
  private final CountingVm.Lender base;
  private final boolean injectsFaults;
  private final BooleanSupplier mustYield;
  private final Set<Counted> explained = new HashSet<>();
  private final AtomicLong checked = new AtomicLong();
  private volatile boolean hasSuspect;
  private Duration exploring = Duration.ZERO;

  LeakSearch(
      Lab lab,
      LeakCandidates candidates,
      CountingVm.Lender patched,
      CountingVm.Lender base,
      boolean injectsFaults,
      BooleanSupplier mustYield) {
    this.lab = lab;
    this.candidates = candidates;
    this.patched = patched;
    this.base = base;
    this.injectsFaults = injectsFaults;
    this.mustYield = mustYield;
  }

  /** How many programs have been repeated and counted. */
  long checked() {
    return checked.get();
  }

  /** The time that its programs have taken on the VMs that fuzz. */
  Duration exploring() {
    return exploring;
  }

  /** Whether the last program that made the patched kernel grow is still undecided. */
  boolean hasSuspect() {
    return hasSuspect;
  }

  /**
   * Takes about so many seconds, unless a program makes the kernel grow.
   *
   * @return whether it found a new leak
   */
  boolean turn(double seconds) throws InterruptedException {
    double start = lab.clock().seconds();
    explore(start + seconds * EXPLORING_SHARE);
    List<Candidate> open = new ArrayList<>();
    try {
      Optional<Screening.Suspect> suspect;
      try (CountingVm vm = patched.reserve()) {
        Screening screening = new Screening(vm, lab.clock());
        screening.fill(open, candidates, seconds * RUNNING_SHARE);
        List<Program> batch = open.stream().map(Candidate::program).toList();
        suspect = batch.isEmpty() ? Optional.empty() : screening.find(batch, explained);
      }
      if (suspect.isEmpty()) {
        checked.addAndGet(open.size());
        return false;
      }
      hasSuspect = true;
      Ending ending = decide(suspect.get().program(), start);
      hasSuspect = false;
      checked.incrementAndGet();
      // Growth that is now explained may have hidden a leak of the same program.
      if (ending != Ending.EXPLAINED) {
        open.remove(suspect.get().index());
      }
      open.forEach(candidates::putBack);
      return ending == Ending.NEW_LEAK;
    } catch (AbandonedException e) {
      log.debug("the leak check gave up its turn: {}", e.reason());
      open.forEach(candidates::retry);
      return false;
    }
  }

  /** The variants run beside the fuzzing, which is cheap. Those with a new path join the queue. */
  private void explore(double deadline) throws InterruptedException {
    while (lab.clock().seconds() < deadline && !mustYield.getAsBoolean()) {
      Optional<Program> next = candidates.takeUnexplored();
      if (next.isEmpty()) {
        return;
      }
      ErrorPaths.explore(
          next.get(),
          injectsFaults,
          variant -> {
            Result result = lab.patched().executor().run(variant, RunOptions.FUZZ);
            exploring = exploring.plus(result.elapsed());
            candidates.offer(variant, result);
            return result;
          });
    }
  }

  private enum Ending {
    NOISE,
    EXPLAINED,
    KNOWN_LEAK,
    NEW_LEAK
  }

  private Ending decide(Program program, double firstSeenSeconds) throws InterruptedException {
    Growth grown;
    try (CountingVm vm = patched.reserve()) {
      grown = Growth.measure(vm, program);
    }
    log.debug(
        "{} counts grow in step, and {} are lost, by\n{}",
        grown.inStep().size(),
        grown.inStepAndLost().size(),
        ProgramText.format(program));
    if (grown.inStep().isEmpty()) {
      return Ending.NOISE;
    }
    Optional<Leak> leak = GrowthComparison.decide(program, grown, patched, base);
    if (leak.isEmpty()) {
      return explained.addAll(grown.inStep()) ? Ending.EXPLAINED : Ending.NOISE;
    }
    int call = candidates.leaks(program, lab.patched().executor().run(program, RunOptions.FUZZ));
    String name = program.call(call).syscall().callName();
    return new LeakReport(lab, leak.get(), name).publish(firstSeenSeconds)
        ? Ending.NEW_LEAK
        : Ending.KNOWN_LEAK;
  }
}
