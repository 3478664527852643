package syzdiff.repro.leak;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.heap.Counted;
import syzdiff.kernel.heap.KernelHeap;
import syzdiff.kernel.heap.UnreadableHeapException;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.loop.Recheck;

/** Repeats a leak's reproducer on a third kernel, such as one with part of a series applied. */
@Internal
public final class LeakRecheck {
  private LeakRecheck() {}

  /** Whether the finding comes from counting objects, so that its reproducer crashes nothing. */
  public static boolean fits(Finding finding) {
    return finding.files().contains(LeakReport.COUNTS_FILE);
  }

  public static Recheck.Answer of(Finding finding, Target target, MachinePool pool, Path vmlinux)
      throws InterruptedException {
    Program program = Recipe.of(target, requireNonNull(finding.reproducer())).programs().getFirst();
    try {
      KernelHeap heap = new KernelHeap(vmlinux);
      return of(program, finding.status(), () -> new ReservedCountingVm(pool.reserve(), heap));
    } catch (AbandonedException | UnreadableHeapException e) {
      return Recheck.Answer.UNKNOWN;
    }
  }

  /**
   * Base lost nothing with this program, so any loss is the series' doing. A finding that is only
   * suspected had no loss, and shows by growth alone.
   */
  static Recheck.Answer of(Program program, Status status, CountingVm.Lender kernel)
      throws InterruptedException {
    List<Growth> growths = GrowthComparison.onOtherKernel(kernel, program);
    boolean loses =
        growths.stream()
            .anyMatch(growth ->
                !(status == Status.SUSPECTED ? growth.inStep() : growth.inStepAndLost()).isEmpty()
                    || NetworkNamespaces.pileUp(growth)
                    || growth.risingAndLost().stream()
                        .anyMatch(kind -> !(kind instanceof Counted.Pages)));
    return loses ? Recheck.Answer.SHOWS : Recheck.Answer.SURVIVES;
  }
}
