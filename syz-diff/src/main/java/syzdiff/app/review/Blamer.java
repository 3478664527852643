package syzdiff.app.review;

import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.campaign.Campaign;
import syzdiff.app.campaign.Plan;
import syzdiff.app.result.Blame;
import syzdiff.kernel.build.BuildException;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.KernelContext;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;
import syzdiff.repro.behaviour.ChangeRecheck;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Status;

/** Bisects a series for the patch with which a finding appears. */
record Blamer(SeriesKernels kernels, Findings findings, Plan plan) {
  private static final Logger log = LoggerFactory.getLogger(Blamer.class);

  Blame ofBuildFailure(String findingId) throws InterruptedException {
    return bisect(
        findingId, step -> build(step).isPresent() ? Bisection.Answer.GOOD : Bisection.Answer.BAD);
  }

  boolean canTest(Finding finding) {
    if (finding.kind().isOtherAnswer()) {
      return ChangeRecheck.knows(finding, findings);
    }
    return finding.status() == Status.PATCHED_ONLY || finding.kind() == FindingKind.SUPPORT_CHANGE;
  }

  /** For a finding that it {@link #canTest}. */
  Blame of(Finding finding, Campaign campaign) throws InterruptedException {
    return bisect(finding.id(), step -> test(step, finding, campaign));
  }

  private Blame bisect(String findingId, Bisection.Test test) throws InterruptedException {
    Bisection.Found found = Bisection.firstBad(kernels.steps(), test);
    String subject = kernels.series().patches().get(found.step() - 1).title();
    return new Blame(findingId, found.step(), kernels.steps(), subject, found.skipped());
  }

  private Bisection.Answer test(int step, Finding finding, Campaign campaign)
      throws InterruptedException {
    Optional<BuiltKernel> kernel = build(step);
    if (kernel.isEmpty()) {
      return Bisection.Answer.SKIP;
    }
    String name = "step-" + step;
    Target target = Descriptions.load(campaign.descriptions());
    ContextOptions options = new ContextOptions(plan.options().debug(), plan.options().cold());
    boolean failsToBoot = finding.kind() == FindingKind.BOOT_FAILURE;
    KernelConfig config = kernels.config(name, kernel.get(), 1);
    try (KernelContext context = KernelContext.start(name, config, target, options, crash -> {})) {
      ThirdKernel third =
          new ThirdKernel(
              context,
              config,
              kernels.build(kernels.steps()).src(),
              context.awaitReady(),
              findings,
              target,
              campaign.renames());
      return switch (third.recheck(finding)) {
        case SHOWS -> Bisection.Answer.BAD;
        case SURVIVES -> Bisection.Answer.GOOD;
        case UNKNOWN -> Bisection.Answer.SKIP;
      };
    } catch (BootException e) {
      log.warn("the kernel up to patch {} does not boot", step);
      return failsToBoot ? Bisection.Answer.BAD : Bisection.Answer.SKIP;
    }
  }

  private Optional<BuiltKernel> build(int step) throws InterruptedException {
    log.info("bisecting: trying the series up to patch {}/{}", step, kernels.steps());
    try {
      return Optional.of(kernels.build(step));
    } catch (BuildException e) {
      log.warn("the kernel up to patch {} does not build: {}", step, e.firstError());
      return Optional.empty();
    }
  }
}
