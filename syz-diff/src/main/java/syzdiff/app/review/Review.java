package syzdiff.app.review;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.campaign.Breakage;
import syzdiff.app.campaign.Campaign;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.Blame;
import syzdiff.app.saved.RunSetup;
import syzdiff.kernel.build.BuildException;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.build.OverruledOptions;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;

/** Builds the two kernels of a series, compares them, and names the patch behind each bug. */
public final class Review {
  private static final Logger log = LoggerFactory.getLogger(Review.class);

  private final SeriesKernels kernels;
  private final Recorder recorder;
  private final @Nullable Retester retester;

  public Review(SeriesKernels kernels, Recorder recorder) {
    this(kernels, recorder, null);
  }

  /**
   * @param earlier the run of an earlier version, whose findings are to be retested
   */
  @Internal
  public Review(SeriesKernels kernels, Recorder recorder, @Nullable EarlierRun earlier) {
    this.retester = earlier == null ? null : new Retester(earlier, recorder);
    this.kernels = kernels;
    this.recorder = recorder;
  }

  /**
   * @param ledger opens the workdir for a pair of kernels
   */
  public void run(Function<String, Findings> ledger) throws InterruptedException {
    kernels.builder().requireApplies(kernels.base(), kernels.series().patches());
    BuiltKernel base = buildBase();
    OverruledOptions.notice(kernels.base().kconfig(), base).ifPresent(recorder::notice);
    // The cache names a kernel's folder after all that it was built from.
    Findings findings = ledger.apply(base.obj().getFileName() + "-" + kernels.seriesHash());
    BuiltKernel patched;
    try {
      log.info("building the patched kernel");
      patched = kernels.build(kernels.steps());
    } catch (BuildException e) {
      requireBaseStillBuilds();
      Breakage.withdraw(findings, FindingKind.BUILD_FAILURE);
      String title = "build failure: " + e.firstError();
      Breakage.record(
          findings,
          FindingKind.BUILD_FAILURE,
          title,
          "The base kernel builds, and the patched kernel does not.",
          e.log(),
          0);
      saveConfigOfFailure(base);
      if (retester != null) {
        retester.buildFailed(title);
      }
      recorder.stopped(Stop.BROKEN_KERNEL);
      Blamer blamer = new Blamer(kernels, findings, recorder.plan());
      recorder.blame(List.of(blamer.ofBuildFailure(Finding.idOf(title))));
      return;
    }
    Breakage.withdraw(findings, FindingKind.BUILD_FAILURE);
    SeriesKernels equipped = kernels.withDevicesFor(patched);
    Blamer blamer = new Blamer(equipped, findings, recorder.plan());
    Campaign campaign =
        new Campaign(
            equipped.config("base", base, kernels.vms().base()),
            equipped.config("patched", patched, kernels.vms().patched()),
            recorder);
    if (retester != null) {
      retester.run(equipped.withAllCalls().config("retest", patched, 1), campaign.renames());
      campaign.startWith(retester.reproducers());
    }
    campaign.run(findings);
    List<Blame> blame = new ArrayList<>();
    for (Finding finding : recorder.snapshot().result().findings()) {
      if (blamer.canTest(finding)) {
        blame.add(blamer.of(finding, campaign));
        recorder.blame(blame);
      }
    }
  }

  /** A failed build leaves no .config, but it began with the same options as base. */
  private void saveConfigOfFailure(BuiltKernel base) {
    try {
      for (Side side : Side.values()) {
        RunSetup.saveKconfig(recorder.plan().workdir(), side, base.obj());
      }
    } catch (IOException e) {
      log.warn("cannot keep the kernel's config: {}", e.getMessage());
    }
  }

  private BuiltKernel buildBase() throws InterruptedException {
    log.info("building the base kernel");
    try {
      return kernels.build(0);
    } catch (BuildException e) {
      throw baseFailure(e);
    }
  }

  /**
   * A base from the cache shows only that it built once, before whatever has changed here since.
   */
  private void requireBaseStillBuilds() throws InterruptedException {
    log.info("the patched kernel does not build; checking that base still does");
    try {
      kernels.builder().rebuild(kernels.base());
    } catch (BuildException e) {
      throw baseFailure(e);
    }
  }

  private static UserException baseFailure(BuildException e) {
    return new UserException("the base kernel does not build: " + e.firstError(), e);
  }
}
