package syzdiff.repro.leak;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Result;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.heap.Census;
import syzdiff.kernel.heap.Counted;
import syzdiff.kernel.heap.KernelHeap;
import syzdiff.kernel.heap.Loss;
import syzdiff.kernel.heap.PhysicalMemory;
import syzdiff.kernel.heap.UnreadableHeapException;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Recipe;

/** A {@link CountingVm} on a real machine. */
final class ReservedCountingVm implements CountingVm {
  /** Several RCU grace periods. */
  private static final Duration REST = Duration.ofMillis(80);

  /** Taking network namespaces apart can go on for seconds. */
  private static final int MAX_LOOKS = 40;

  /** So many programs run between two chances to give the VM up. */
  private static final int PROGRAMS_PER_TRIAL = 16;

  private final Machine machine;
  private final KernelHeap heap;
  private final BooleanSupplier mustYield;
  private final Consumer<Crash> onCrash;
  private final Runnable onClose;
  private @Nullable Census latest;
  private @Nullable Census marked;

  /** On a kernel that nobody else wants, and whose crashes nobody needs to hear of. */
  ReservedCountingVm(Machine machine, KernelHeap heap) {
    this(machine, heap, () -> false, crash -> {}, () -> {});
  }

  ReservedCountingVm(
      Machine machine,
      KernelHeap heap,
      BooleanSupplier mustYield,
      Consumer<Crash> onCrash,
      Runnable onClose) {
    this.onClose = onClose;
    this.machine = machine;
    this.heap = heap;
    this.mustYield = mustYield;
    this.onCrash = onCrash;
  }

  @Override
  public List<Result> run(List<Program> programs) throws InterruptedException {
    List<Result> results = new ArrayList<>();
    for (int first = 0; first < programs.size(); first += PROGRAMS_PER_TRIAL) {
      List<Program> part =
          programs.subList(first, Math.min(programs.size(), first + PROGRAMS_PER_TRIAL));
      results.addAll(survived(machine.run(part, Recipe.CLEAN, Duration.ZERO, Duration.ZERO)));
    }
    return results;
  }

  @Override
  public Map<Counted, Long> count() throws InterruptedException {
    latest = settled();
    return latest.counts();
  }

  @Override
  public void mark() {
    marked = latest;
  }

  private Census settled() throws InterruptedException {
    Census last = null;
    String trouble = "the kernel went on freeing objects";
    for (int look = 0; look < MAX_LOOKS; look++) {
      rest(REST);
      try {
        Census now = inspect(heap::census);
        if (last != null && now.size() >= last.size()) {
          return now;
        }
        last = now;
      } catch (IOException e) {
        trouble = String.valueOf(e.getMessage());
      }
    }
    throw new AbandonedException(trouble);
  }

  @Override
  public Map<Counted, Loss> lost() throws InterruptedException {
    Census before = requireNonNull(marked);
    try {
      return inspect(memory -> heap.lostSince(before, memory));
    } catch (IOException e) {
      throw new AbandonedException(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void rest(Duration time) throws InterruptedException {
    survived(machine.shrinkCaches(time));
  }

  @Override
  public void restore() throws InterruptedException {
    machine.restore();
    latest = null;
    marked = null;
  }

  private <T> T inspect(PhysicalMemory.Inspection<T> inspection)
      throws IOException, InterruptedException {
    return machine
        .inspect(inspection)
        .orElseThrow(() ->
            new UnreadableHeapException(
                "the guest's memory is out of reach: that takes a QEMU VM with no disk image, and"
                    + " the right to read /proc/PID/mem of a child"));
  }

  private List<Result> survived(Trial trial) {
    switch (trial) {
      case Trial.Crashed crashed -> {
        onCrash.accept(crashed.crash());
        throw new AbandonedException("the kernel crashed");
      }
      case Trial.Failed failed -> throw new AbandonedException(failed.reason());
      case Trial.Survived survived -> {
        if (mustYield.getAsBoolean()) {
          throw new AbandonedException("a crash needs the VM");
        }
        return survived.results();
      }
    }
  }

  @Override
  public void close() {
    machine.close();
    onClose.run();
  }
}
