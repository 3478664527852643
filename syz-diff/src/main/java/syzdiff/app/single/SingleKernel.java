package syzdiff.app.single;

import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.crash.Symbolizer;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;

/**
 * One booted and checked kernel. If its context fails, the thread that opened it is interrupted.
 */
public final class SingleKernel implements AutoCloseable {
  private final KernelConfig config;
  private final Target target;
  private final KernelContext context;
  private final Queue<Crash> crashes = new ConcurrentLinkedQueue<>();

  /** Starts to boot. */
  public SingleKernel(String name, KernelConfig config, ContextOptions options) {
    this(name, config, Descriptions.load(config.descriptions()), options);
  }

  SingleKernel(String name, KernelConfig config, Target target, ContextOptions options) {
    this.config = config;
    this.target = target;
    this.context = KernelContext.start(name, config, target, options, crashes::add);
  }

  /** A job on this kernel. It returns whether all went well. */
  @FunctionalInterface
  public interface Job {
    boolean run(MachineReport report) throws InterruptedException;
  }

  /** Waits for the machine check and does the job, unless the VMs fail first. */
  public boolean perform(Job job) throws BootException, InterruptedException {
    MachineReport report = context.awaitReady();
    Thread owner = Thread.currentThread();
    var unused = context.failure().thenRun(owner::interrupt);
    try {
      return job.run(report);
    } catch (InterruptedException e) {
      if (context.failure().isDone()) {
        throw context.failure().join();
      }
      throw e;
    }
  }

  KernelConfig config() {
    return config;
  }

  Target target() {
    return target;
  }

  KernelContext context() {
    return context;
  }

  /** Takes the crashes that fuzzing VMs have had since the last call. */
  List<Crash> takeCrashes() {
    return Stream.generate(crashes::poll).takeWhile(Objects::nonNull).toList();
  }

  Report symbolize(Report report) {
    return new Symbolizer(config.vmlinux()).symbolize(report, frame -> false);
  }

  @Override
  public void close() {
    context.close();
  }
}
