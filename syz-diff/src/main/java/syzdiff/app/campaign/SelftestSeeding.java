package syzdiff.app.campaign;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.fuzzer.engine.Fuzzer;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachinePool;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.repro.finding.Side;
import syzdiff.repro.loop.ReproLoop;
import syzdiff.selftests.TestSeeds;
import syzdiff.selftests.choice.PatchClues;

/** Records the tree's own tests beside the fuzzing, and counts how their programs fare. */
final class SelftestSeeding implements TestSeeds.Run, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(SelftestSeeding.class);

  /** The inferred programs find the simple bugs sooner, so they have the machine first. */
  private static final int FIRST_SECONDS = 10;

  private final KernelPair kernels;
  private final Fuzzer fuzzer;
  private final ReproLoop loop;
  private final PatchFocus focus;
  private final Recorder recorder;
  private final BooleanSupplier reached;
  private final Thread thread =
      Thread.ofPlatform().daemon().name("selftests").unstarted(this::feed);

  /** By identity, since every request is looked up. */
  private final Map<Program, Outcomes> unsent =
      Collections.synchronizedMap(new IdentityHashMap<>());

  private final class Outcomes {
    private final String test;
    private final int seeds;
    private int answered;
    private int reached;

    Outcomes(String test, int seeds) {
      this.test = test;
      this.seeds = seeds;
    }

    synchronized void add(Result result) {
      reached += Collections.disjoint(focus.changedPoints(), Witnesses.hitBy(result)) ? 0 : 1;
      if (++answered == seeds) {
        log.info(
            "seeds from the selftest {}: {} of {} reached the changed code", test, reached, seeds);
      }
    }
  }

  SelftestSeeding(
      KernelPair kernels,
      Fuzzer fuzzer,
      ReproLoop loop,
      PatchFocus focus,
      Recorder recorder,
      BooleanSupplier reached) {
    this.reached = reached;
    this.kernels = kernels;
    this.fuzzer = fuzzer;
    this.loop = loop;
    this.focus = focus;
    this.recorder = recorder;
  }

  /** Only a restore undoes what a test does to its machine, so other people's VMs are spared. */
  void start() {
    if (!recorder.plan().options().noAim()
        && Stream.of(Side.values())
            .allMatch(side -> kernels.config(side).vm() instanceof VmConfig.Qemu)) {
      thread.start();
    }
  }

  private void feed() {
    try {
      Thread.sleep(Duration.ofSeconds(FIRST_SECONDS));
      if (reached.getAsBoolean()) {
        Thread.sleep(Duration.ofSeconds(HeadStart.beforeRecording(recorder.plan().options())));
      }
      new TestSeeds(this)
          .feed(
              PatchClues.of(focus, kernels.config(Side.PATCHED).kernelSrc()),
              kernels.report(Side.PATCHED).calls().enabled());
    } catch (InterruptedException e) {
      log.debug("the run has ended before its selftests");
    }
  }

  /** Sees each request on its way to the patched kernel. */
  void observe(Request request) {
    Outcomes outcomes = unsent.remove(request.program());
    if (outcomes != null) {
      request.whenDone(outcomes::add);
    }
  }

  @Override
  public MachinePool patched() {
    return kernels.context(Side.PATCHED);
  }

  @Override
  public MachinePool base() {
    return kernels.context(Side.BASE);
  }

  @Override
  public boolean investigating() {
    return loop.busy();
  }

  @Override
  public void addSeeds(String test, List<Program> programs) {
    log.info("seeds from the selftest {}: {} to run", test, programs.size());
    Outcomes outcomes = new Outcomes(test, programs.size());
    for (Program program : programs) {
      log.debug("from {}:\n{}", test, ProgramText.format(program));
      unsent.put(program, outcomes);
    }
    fuzzer.addSeeds(programs);
  }

  @Override
  public void patchedCrashed(Crash crash) {
    loop.crashed(Side.PATCHED, crash);
  }

  @Override
  public void baseCrashed(Crash crash) {
    loop.crashed(Side.BASE, crash);
  }

  @Override
  public void notice(String text) {
    recorder.notice(text);
  }

  /** Waits a moment, so that a crash which is in hand gets to the repro loop before that ends. */
  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(2));
  }
}
