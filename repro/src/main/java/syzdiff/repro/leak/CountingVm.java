package syzdiff.repro.leak;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import syzdiff.executor.request.Result;
import syzdiff.kernel.heap.Counted;
import syzdiff.kernel.heap.Loss;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.AbandonedException;

/**
 * One unbroken life of a guest, from the saved state, whose objects can be counted. Counts of two
 * lives cannot be compared, so any trouble is an {@link AbandonedException}.
 */
interface CountingVm extends AutoCloseable {
  /** Reserves a VM of one kernel. */
  @FunctionalInterface
  interface Lender {
    CountingVm reserve() throws InterruptedException;
  }

  /** Each program gets a process and namespaces of its own, which end with it. */
  List<Result> run(List<Program> programs) throws InterruptedException;

  default void repeat(List<Program> programs, int times) throws InterruptedException {
    run(Collections.nCopies(times, programs).stream().flatMap(List::stream).toList());
  }

  /** What the kernel holds, once its caches are empty and it has stopped freeing. */
  Map<Counted, Long> count() throws InterruptedException;

  /** Makes the last count the moment that {@link #lost} goes by. */
  void mark();

  /** What has been lost since the mark. It should follow a count. */
  Map<Counted, Loss> lost() throws InterruptedException;

  void rest(Duration time) throws InterruptedException;

  /** Starts another life. */
  void restore() throws InterruptedException;

  @Override
  void close();
}
