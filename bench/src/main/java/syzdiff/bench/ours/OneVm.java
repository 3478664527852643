package syzdiff.bench.ours;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import syzdiff.app.memory.RunnablePrograms;
import syzdiff.bench.setup.Rig;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.fuzzer.queue.PlainQueue;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

/** Measures that feed given programs to one VM, by the path that the fuzzer's programs take. */
public final class OneVm implements AutoCloseable {
  private static final RunOptions ALL_COVERAGE = RunOptions.FUZZ.withCollect(Collect.COVERAGE);
  private static final int AHEAD = 8;
  private static final int WARM_UP_RUNS = 100;
  private static final int CRASHES = 5;

  private final PlainQueue queue = new PlainQueue();
  private final Rig rig;
  private final Target target;
  private final KernelContext context;

  private OneVm(Rig rig, BuiltKernel kernel, Optional<Path> syzkaller) throws IOException {
    KernelConfig config = ConfigReader.read(OurRun.config(rig, "vm", kernel, syzkaller, Map.of()));
    this.rig = rig;
    this.target = Descriptions.load(config.descriptions());
    ContextOptions options = new ContextOptions(false, true, rig.file("cache"));
    this.context = KernelContext.start("vm", config, target, options, crash -> {});
    context.serve(queue);
    var unused = context.failure().thenRun(queue::close);
  }

  /**
   * Runs of ten-calls.syz a second: as in fuzzing, with all coverage sent, and in new processes.
   */
  public static void throughput(Rig rig) throws BootException, IOException, InterruptedException {
    try (OneVm vm = new OneVm(rig, rig.baseKernel(), Optional.empty())) {
      vm.context.awaitReady();
      Program program = vm.read("ten-calls.syz");
      for (int i = 0; i < WARM_UP_RUNS; i++) {
        requireSuccess(vm.queue.run(program, ALL_COVERAGE));
      }
      rig.record("fuzzing", vm.rate(program, RunOptions.FUZZ));
      rig.record("covered", vm.rate(program, ALL_COVERAGE));
      rig.record("fresh", vm.rate(program, ALL_COVERAGE.withFresh(true)));
    }
  }

  /** The median time from sending a program that crashes the kernel to the next one's answer. */
  public static void recovery(Rig rig) throws BootException, IOException, InterruptedException {
    try (OneVm vm = new OneVm(rig, rig.patchedKernel(Rig.CRASHING_PATCH), Optional.empty())) {
      vm.context.awaitReady();
      Program harmless = vm.read("ten-calls.syz");
      Program crashing = vm.read("regressions/" + Rig.CRASHING_PATCH + ".syz");
      List<Double> seconds = new ArrayList<>();
      requireSuccess(vm.queue.run(harmless, RunOptions.FUZZ));
      for (int i = 0; i < CRASHES; i++) {
        Stopwatch watch = Stopwatch.createStarted();
        if (vm.queue.run(crashing, RunOptions.FUZZ).outcome() != Result.Outcome.CRASHED) {
          throw new UserException("the reproducer did not crash the patched kernel");
        }
        requireSuccess(vm.queue.run(harmless, RunOptions.FUZZ));
        seconds.add(watch.elapsed().toMillis() / 1000.0);
      }
      rig.record("seconds", Quantiles.median().compute(seconds));
    }
  }

  /**
   * Counts the coverage points that a corpus hits when it runs once. The tools' own counts do not
   * compare: syzkaller counts one call of each program, and syz-diff all of them.
   */
  public static void replay(Rig rig, Path corpus)
      throws BootException, IOException, InterruptedException {
    CorpusDb.Contents contents = CorpusDb.read(corpus);
    try (OneVm vm = new OneVm(rig, rig.baseKernel(), rig.settings().sharedDescriptions())) {
      MachineReport report = vm.context.awaitReady();
      List<Request> requests =
          RunnablePrograms.of(
                  vm.target, report.calls().enabled(), contents.programTexts(), contents.version())
              .programs()
              .stream()
              .map(program -> new Request(program, ALL_COVERAGE))
              .toList();
      requests.forEach(vm.queue::submit);
      LongSet points = new LongOpenHashSet();
      for (Request request : requests) {
        request.await().calls().forEach(call -> points.addAll(LongArrayList.wrap(call.coverage())));
      }
      rig.record("programs", requests.size());
      rig.record("coverage", points.size());
    }
  }

  private double rate(Program program, RunOptions options) throws InterruptedException {
    Queue<Request> sent = new ArrayDeque<>();
    Stopwatch watch = Stopwatch.createStarted();
    int runs = 0;
    do {
      while (sent.size() < AHEAD && watch.elapsed().compareTo(rig.settings().sample()) < 0) {
        Request request = new Request(program, options);
        sent.add(request);
        queue.submit(request);
      }
      requireSuccess(sent.remove().await());
      runs++;
    } while (!sent.isEmpty());
    return runs * 1000.0 / watch.elapsed().toMillis();
  }

  private Program read(String name) throws IOException {
    String text = Files.readString(rig.settings().testdata(name));
    return ProgramText.parse(target, text, Strictness.LENIENT);
  }

  private static void requireSuccess(Result result) {
    if (!result.answered() || !result.calls().stream().allMatch(CallResult::succeeded)) {
      throw new UserException(
          "a call of ten-calls.syz failed; the outcome was " + result.outcome());
    }
  }

  @Override
  public void close() {
    context.close();
  }
}
