package syzdiff.app.campaign;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.qemu.TestVm;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.Series;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.selftests.choice.PatchClues;
import syzdiff.selftests.outcome.TestBoots;
import syzdiff.selftests.outcome.TestComparison;
import syzdiff.selftests.outcome.TestKernel;
import syzdiff.selftests.outcome.TreeTest;
import syzdiff.selftests.outcome.TreeTests;

/** Runs the tree's own tests beside the fuzzing, and records what they show. */
final class TreeTesting implements TestComparison.Listener, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(TreeTesting.class);

  private static final Duration POLL = Duration.ofMillis(200);

  private final KernelPair kernels;
  private final PatchFocus focus;
  private final PatchReach reach;
  private final Findings findings;
  private final Recorder recorder;
  private final BooleanSupplier investigating;
  private final LongAdder cases = new LongAdder();
  private final Thread thread =
      Thread.ofPlatform().daemon().name("tree tests").unstarted(this::work);
  private volatile boolean finishing;

  TreeTesting(
      KernelPair kernels,
      PatchFocus focus,
      PatchReach reach,
      Findings findings,
      Recorder recorder,
      BooleanSupplier investigating) {
    this.kernels = kernels;
    this.focus = focus;
    this.reach = reach;
    this.findings = findings;
    this.recorder = recorder;
    this.investigating = investigating;
  }

  void start() {
    thread.start();
  }

  /** How many test cases have run on the patched kernel. */
  long cases() {
    return cases.sum();
  }

  private void work() {
    Series series = focus.series().orElse(null);
    KernelConfig patched = kernels.config(Side.PATCHED);
    KernelConfig base = kernels.config(Side.BASE);
    if (series == null
        || !(patched.vm() instanceof VmConfig.Qemu patchedVm)
        || !(base.vm() instanceof VmConfig.Qemu baseVm)) {
      return;
    }
    try {
      double start = kernels.seconds() + HeadStart.beforeTests(recorder.plan().options());
      awaitUnlessFinishing(() -> kernels.seconds() < start || investigating.getAsBoolean());
      List<TreeTest> tests =
          TreeTests.of(
              series, PatchClues.of(focus, patched.kernelSrc()), patched.kernelObj(), this::notice);
      new TestComparison(
              whenIdle(
                  new TestBoots(new TestVm(patched, patchedVm), reach.code(), reach::ranInTests)),
              whenIdle(new TestBoots(new TestVm(base, baseVm))),
              this)
          .run(tests);
    } catch (InterruptedException e) {
      log.debug("the run has ended before the tree's tests");
    } catch (IOException | RuntimeException e) {
      log.debug("the tree's tests failed", e);
      notice("The tree's tests could not be run: " + e.getMessage());
    }
  }

  private TestKernel whenIdle(TestKernel kernel) {
    return (tests, times) -> {
      awaitUnlessFinishing(investigating);
      return kernel.run(tests, times);
    };
  }

  private void awaitUnlessFinishing(BooleanSupplier busy) throws InterruptedException {
    while (!finishing && busy.getAsBoolean()) {
      Thread.sleep(POLL);
    }
  }

  @Override
  public void ran(TreeTest test, int count) {
    log.info("the {} ran {} cases", test.label(), count);
    cases.add(count);
  }

  @Override
  public void cleared(TreeTest test) {
    findings.remove(Finding.idOf(TestFindings.title(test)));
  }

  @Override
  public void suspected(TestComparison.Failure failure) {
    TestFindings.record(findings, failure, Status.SUSPECTED, kernels.seconds());
  }

  @Override
  public void confirmed(TestComparison.Failure failure) {
    TestFindings.record(findings, failure, Status.PATCHED_ONLY, kernels.seconds());
  }

  @Override
  public void notice(String text) {
    recorder.notice(text);
  }

  /** Lets the tests start at once, if they have not. */
  void hurry() {
    finishing = true;
  }

  /** Waits for the tests, up to the grace period. */
  void finish(Duration grace) throws InterruptedException {
    if (thread.isAlive() && !thread.join(grace)) {
      notice("The run ended before the tree's tests had. Give it more -time.");
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(10));
  }
}
