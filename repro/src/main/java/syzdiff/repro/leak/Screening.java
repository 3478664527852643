package syzdiff.repro.leak;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Result;
import syzdiff.kernel.heap.Counted;
import syzdiff.kernel.heap.Loss;
import syzdiff.prog.minimization.Minimizer;
import syzdiff.prog.minimization.Mode;
import syzdiff.prog.minimization.Oracle;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.RunClock;
import syzdiff.repro.leak.LeakCandidates.Candidate;

/** Finds, among many programs, one that makes the patched kernel grow. It proves nothing. */
final class Screening {
  private static final Logger log = LoggerFactory.getLogger(Screening.class);

  private static final int RUNS = 3;

  /** A batch grows by so many programs at a time, until its time is used. */
  private static final int BATCH_STEP = 4;

  private static final int MAX_BATCH = 64;

  /** An injected fault may miss once. */
  private static final int LEAST_GAIN = 2;

  private static final int MINIMISING_SECONDS = 30;

  /**
   * @param index of the program in the batch
   * @param program minimised
   */
  record Suspect(int index, Program program) {}

  private final CountingVm vm;
  private final RunClock clock;

  /** One run is enough to show a loss, so slow programs are searched for losses only. */
  private boolean slow;

  private Map<Counted, Long> counts = Map.of();
  private Set<Counted> growing = Set.of();

  Screening(CountingVm vm, RunClock clock) {
    this.vm = vm;
    this.clock = clock;
  }

  /** Takes candidates into the batch and runs each once, for as many as the time allows. */
  void fill(List<Candidate> batch, LeakCandidates candidates, double seconds)
      throws InterruptedException {
    counts = vm.count();
    vm.mark();
    double start = clock.seconds();
    List<Result> completed = new ArrayList<>();
    do {
      List<Candidate> more = candidates.take(BATCH_STEP);
      batch.addAll(more);
      List<Result> results = vm.run(more.stream().map(Candidate::program).toList());
      for (int i = 0; i < more.size(); i++) {
        if (results.get(i).outcome() == Result.Outcome.TIMED_OUT) {
          batch.remove(more.get(i));
        } else {
          completed.add(results.get(i));
        }
      }
      slow = Growth.areSlow(completed);
    } while (!candidates.isEmpty()
        && batch.size() < MAX_BATCH
        && (clock.seconds() - start) * (slow ? 1 : 1 + RUNS) < seconds);
  }

  /**
   * Looks at the programs that {@link #fill} has run.
   *
   * @param explained growth that is known to be no leak of the patch's
   */
  Optional<Suspect> find(List<Program> batch, Set<Counted> explained) throws InterruptedException {
    Set<Counted> lost = new HashSet<>();
    Set<Counted> held = new HashSet<>();
    if (slow) {
      lost.addAll(lostSinceMark());
    } else {
      counts = vm.count();
      vm.mark();
      held.addAll(grownBy(batch));
      held.removeAll(explained);
      Map<Counted, Loss> losses = held.isEmpty() ? Map.of() : vm.lost();
      held.stream()
          .filter(kind -> losses.getOrDefault(kind, Loss.NONE).count() >= LEAST_GAIN)
          .forEach(lost::add);
      held.removeAll(lost);
    }
    lost.removeAll(explained);
    log.debug(
        "{} programs: {} counts grew and are lost, {} are not",
        batch.size(),
        lost.size(),
        held.size());
    // The surest signs are followed first and alone, so that noise cannot lead away from them.
    Set<Counted> objects = Sets.filter(lost, Counted.SlabObjects.class::isInstance);
    for (Set<Counted> signs : List.of(objects, Sets.difference(lost, objects))) {
      growing = Set.copyOf(signs);
      Optional<Suspect> suspect = signs.isEmpty() ? Optional.empty() : narrow(batch);
      if (suspect.isPresent()) {
        return suspect;
      }
    }
    growing = held;
    return !held.isEmpty() && stillGrows(batch) ? narrow(batch) : Optional.empty();
  }

  private Optional<Suspect> narrow(List<Program> batch) throws InterruptedException {
    int from = 0;
    int to = batch.size();
    while (to - from > 1) {
      int middle = (from + to) / 2;
      if (stillGrows(batch.subList(from, middle))) {
        to = middle;
      } else if (stillGrows(batch.subList(middle, to))) {
        from = middle;
      } else {
        return Optional.empty();
      }
    }
    return stillGrows(batch.subList(from, to))
        ? Optional.of(new Suspect(from, minimise(batch.get(from))))
        : Optional.empty();
  }

  private Program minimise(Program program) throws InterruptedException {
    double deadline = clock.seconds() + MINIMISING_SECONDS;
    Oracle oracle = (smaller, call) -> clock.seconds() < deadline && stillGrows(List.of(smaller));
    // It is most likely the last call, for which the program was chosen.
    Program guess = Minimizer.minimize(program, program.size() - 1, Mode.CALLS, oracle).program();
    return Minimizer.minimize(guess, -1, Mode.CALLS, oracle).program();
  }

  /** Each yes narrows what is looked for, so that noise cannot lead the search for long. */
  private boolean stillGrows(List<Program> programs) throws InterruptedException {
    // A namespace that is stuck holds up all later ones, whichever program they are for.
    if (growing.stream().anyMatch(NetworkNamespaces::isObjects)) {
      growing = NetworkNamespaces.among(growing);
      vm.restore();
      counts = vm.count();
    }
    Set<Counted> again = new HashSet<>(grownBy(programs));
    again.retainAll(growing);
    if (!again.isEmpty()) {
      growing = again;
    }
    return !again.isEmpty();
  }

  private Set<Counted> grownBy(List<Program> programs) throws InterruptedException {
    if (slow) {
      vm.mark();
      vm.repeat(programs, LEAST_GAIN);
      return lostSinceMark();
    }
    Map<Counted, Long> before = counts;
    vm.repeat(programs, RUNS);
    counts = vm.count();
    Set<Counted> grown = Growth.between(before, counts, LEAST_GAIN);
    log.trace("grown: {}", grown);
    return grown;
  }

  private Set<Counted> lostSinceMark() throws InterruptedException {
    Map<Counted, Long> before = counts;
    counts = vm.count();
    Set<Counted> lost = new HashSet<>(vm.lost().keySet());
    // Some kernels free a namespace only together with the next.
    lost.addAll(NetworkNamespaces.among(Growth.between(before, counts, LEAST_GAIN)));
    if (Growth.between(before, counts, 1).contains(NetworkNamespaces.USERS)) {
      lost.add(NetworkNamespaces.USERS);
    }
    log.trace("lost: {}", lost);
    return lost;
  }
}
