package syzdiff.repro.leak;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import syzdiff.executor.request.Result;
import syzdiff.kernel.heap.Counted;
import syzdiff.prog.program.Program;

/** Decides whether a program's growth on the patched kernel is the patch's leak. */
final class GrowthComparison {
  /** Each fault number runs this often on base. An old leak under one of them gains five. */
  private static final List<Integer> FAULT_ROUNDS = List.of(2, 3);

  /** More runs than most pools and histories have entries. */
  private static final List<Integer> LONG_ROUNDS = List.of(300, 100);

  /** Timers that free something, such as that of TIME_WAIT, seldom run for over a minute. */
  private static final Duration LONG_REST = Duration.ofSeconds(65);

  /** After so long, the kernel itself would report a device that it cannot unregister. */
  private static final Duration TEARDOWN_LIMIT = Duration.ofSeconds(10);

  private static final Counted PAGES = new Counted.Pages();

  private GrowthComparison() {}

  /** The growth of a program, and if it has a fault, then of all its fault numbers together. */
  static List<Growth> onOtherKernel(CountingVm.Lender kernel, Program program)
      throws InterruptedException {
    try (CountingVm vm = kernel.reserve()) {
      List<Growth> growths = new ArrayList<>(List.of(Growth.measure(vm, program)));
      List<Program> faults = ErrorPaths.otherFaults(program, vm);
      if (!faults.isEmpty()) {
        growths.add(Growth.measure(vm, faults, FAULT_ROUNDS, Duration.ZERO));
      }
      return growths;
    }
  }

  /** {@code grown} is the program's growth on the patched kernel. */
  static Optional<Leak> decide(
      Program program, Growth grown, CountingVm.Lender patched, CountingVm.Lender base)
      throws InterruptedException {
    List<Growth> onBase = onOtherKernel(base, program);
    Set<Counted> lost = grown.inStepAndLost();
    // Stacks and sizes differ between the kernels, so any loss on base may be the same one.
    if (shows(onBase, Growth::risingAndLost, grown)) {
      return Optional.empty();
    }
    int variants = onBase.size() > 1 ? onBase.getLast().results().size() : 0;
    if (lost.stream().anyMatch(Counted.SlabObjects.class::isInstance)) {
      return Optional.of(
          new Leak(program, lost, Leak.Proof.NO_POINTER, grown, onBase.getFirst(), variants));
    }
    // A program may create something that lasts, which is missing on base if that refuses the call.
    if (!endsAlike(grown.results().getFirst(), onBase)) {
      return Optional.empty();
    }
    if (NetworkNamespaces.pileUp(grown)
        && !shows(onBase, each -> NetworkNamespaces.among(each.rising()), grown)) {
      Duration rest = grown.inStep().contains(NetworkNamespaces.USERS) ? LONG_REST : TEARDOWN_LIMIT;
      Growth rested = measure(patched, program, Growth.ROUNDS, rest);
      Set<Counted> kinds = NetworkNamespaces.among(rested.inStep());
      return NetworkNamespaces.pileUp(rested)
          ? Optional.of(
              new Leak(program, kinds, Leak.Proof.NO_PROCESS, rested, onBase.getFirst(), variants))
          : Optional.empty();
    }
    // What lasts may be larger than on base, and needs no pointer for each of its references.
    if (shows(onBase, Growth::rising, grown)) {
      return Optional.empty();
    }
    if (!lost.isEmpty()) {
      return Optional.of(
          new Leak(program, lost, Leak.Proof.NO_POINTER, grown, onBase.getFirst(), variants));
    }
    if (Growth.areSlow(grown.results())) {
      return Optional.empty();
    }
    Growth longer = measure(patched, program, LONG_ROUNDS, LONG_REST);
    Set<Counted> kept = Set.copyOf(Sets.intersection(grown.inStep(), longer.inStep()));
    return kept.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Leak(program, kept, Leak.Proof.NONE, longer, onBase.getFirst(), variants));
  }

  private static Growth measure(
      CountingVm.Lender kernel, Program program, List<Integer> rounds, Duration rest)
      throws InterruptedException {
    try (CountingVm vm = kernel.reserve()) {
      return Growth.measure(vm, List.of(program), rounds, rest);
    }
  }

  /** A few pages come and go by themselves, so they count only against an accusation of pages. */
  private static boolean shows(
      List<Growth> onBase, Function<Growth, Set<Counted>> kinds, Growth patched) {
    Set<Counted> lost = patched.inStepAndLost();
    boolean accusesPages =
        lost.isEmpty()
            ? patched.inStep().contains(PAGES) && !NetworkNamespaces.pileUp(patched)
            : lost.equals(Set.of(PAGES));
    return onBase.stream()
        .flatMap(growth -> kinds.apply(growth).stream())
        .anyMatch(kind -> !kind.equals(PAGES) || accusesPages);
  }

  private static boolean endsAlike(Result patched, List<Growth> onBase) {
    return onBase.stream()
        .flatMap(growth -> growth.results().stream())
        .anyMatch(base -> endings(base).equals(endings(patched)));
  }

  private static List<List<?>> endings(Result result) {
    return result.calls().stream().<List<?>>map(c -> List.of(c.state(), c.errno())).toList();
  }
}
