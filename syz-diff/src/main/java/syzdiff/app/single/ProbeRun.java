package syzdiff.app.single;

import com.google.common.base.Stopwatch;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import syzdiff.app.text.PlainText;
import syzdiff.describe.drivers.Driver;
import syzdiff.describe.drivers.DriverTables;
import syzdiff.describe.drivers.Drivers;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.engine.DriverJob;
import syzdiff.fuzzer.queue.PlainQueue;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;
import syzdiff.repro.behaviour.Errno;

/** Searches for a device that each of some drivers accepts, and prints a line for each. */
@Internal
public final class ProbeRun {
  private final KernelConfig config;
  private final List<String> sources;
  private final Duration time;
  private final PrintWriter out;
  private final KernelBinary binary;
  private final List<Driver> drivers = new ArrayList<>();
  private final PlainQueue queue = new PlainQueue();

  public ProbeRun(KernelConfig config, List<String> sources, Duration time, PrintWriter out) {
    this.config = config;
    this.sources = sources;
    this.time = time;
    this.out = out;
    binary = KernelBinary.open(config.vmlinux());
    if (!DriverTables.hasHelper(binary)) {
      throw new UserException(
          config.vmlinux()
              + " lacks the fake device helper. Use kernels/patched.cfg from the review of a driver.");
    }
  }

  /** Returns whether every probe succeeded. */
  public boolean run(boolean debug) throws BootException, InterruptedException {
    SourceTree tree =
        PatchedKernel.sourceOf(new KernelFiles(config.kernelObj(), config.kernelSrc()));
    Set<String> names = new HashSet<>();
    for (String source : sources) {
      DriverTables.read(binary, tree, List.of(source)).stream()
          .filter(driver -> names.add(driver.name()))
          .findFirst()
          .ifPresentOrElse(
              drivers::add,
              () -> out.println(source + ": not entered; the kernel has no driver of this file"));
    }
    if (drivers.isEmpty()) {
      return false;
    }
    Description devices =
        new Drivers(drivers, config.descriptions())
            .describe(Descriptions.load(config.descriptions()), "");
    Target target =
        Descriptions.load(config.descriptions(), Map.of("drivers.txt", devices.syzlang()));
    List<Program> probes =
        devices.seeds().stream()
            .map(seed -> DeviceCalls.probeOf(ProgramText.parse(target, seed, Strictness.STRICT)))
            .toList();
    ContextOptions options = new ContextOptions(debug, false, Caches.root(), sources);
    try (SingleKernel kernel = new SingleKernel("kernel", config, target, options)) {
      long[] points = drivers.stream().flatMapToLong(driver -> driver.points(binary)).toArray();
      kernel.context().keepHooksAt(points);
      kernel.context().watch(points);
      return kernel.perform(report -> {
        kernel.context().serve(queue, queue, config.vmCount());
        boolean all = drivers.size() == sources.size();
        for (Driver driver : drivers) {
          all &= new Search(kernel, driver).run(probes);
        }
        return all;
      });
    }
  }

  /** Runs one driver's programs, until a probe succeeds or the time is up. */
  private final class Search implements ProgramExecutor {
    private final SingleKernel kernel;
    private final Driver driver;
    private final Stopwatch clock = Stopwatch.createUnstarted();
    private final AtomicInteger programs = new AtomicInteger();
    private volatile boolean entered;
    private volatile boolean finished;
    private volatile String failure = "its device could not be added";

    Search(SingleKernel kernel, Driver driver) {
      this.kernel = kernel;
      this.driver = driver;
    }

    boolean run(List<Program> probes) throws InterruptedException {
      List<String> calls = driver.ids().stream().map(driver::addCall).toList();
      List<Program> own =
          probes.stream().filter(each -> calls.contains(each.call(0).syscall().name())).toList();
      // The VM may still be coming back from another driver's crash.
      queue.run(Program.EMPTY, RunOptions.FUZZ);
      kernel.takeCrashes();
      clock.start();
      try {
        new DriverJob(this, own, driver::hasCodeAt, seed -> {}, probe -> finished = true).run();
      } catch (CancellationException enough) {
        // The tally is complete.
      }
      kernel
          .takeCrashes()
          .forEach(crash -> failure = "it crashed: " + PlainText.line(crash.report().title()));
      out.printf(
          "%s: %s after %d programs in %d s%s%n",
          driver.file(),
          finished ? "finished" : entered ? "entered" : "not entered",
          programs.get(),
          clock.elapsed().toSeconds(),
          finished ? "" : "; " + failure);
      out.flush();
      return finished;
    }

    @Override
    public Result run(Program program, RunOptions options) throws InterruptedException {
      if (finished || clock.elapsed().compareTo(time) > 0) {
        throw new CancellationException();
      }
      programs.incrementAndGet();
      Result result = queue.run(program, options);
      if (result.outcome() == Result.Outcome.CRASHED) {
        entered = true;
      } else if (result.answered() && result.calls().getFirst().succeeded()) {
        CallResult bind = result.calls().get(DeviceCalls.PROBE);
        if (bind.watched().length > 0) {
          entered = true;
        }
        failure =
            bind.state() == CallResult.State.FINISHED
                ? "it last failed with " + Errno.name(bind.errno())
                : "its probe did not return";
      }
      return result;
    }
  }
}
