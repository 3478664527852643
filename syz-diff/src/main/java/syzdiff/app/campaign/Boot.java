package syzdiff.app.campaign;

import java.util.List;
import java.util.Optional;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.Stats;
import syzdiff.kernel.config.ConfigComparison;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.Incident;
import syzdiff.kernel.crash.Report;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;

/** Waits for both kernels, and says whose fault it is if one does not come up. */
record Boot(KernelPair kernels, Findings findings, Recorder recorder) {
  /** Returns false if only the patched kernel fails to boot, which is a finding. */
  boolean await(PatchFocus focus) throws InterruptedException {
    try {
      recorder.booted(Side.BASE, kernels.awaitReady(Side.BASE));
      return awaitPatched();
    } catch (BootException e) {
      throw new UserException(
          "the base kernel does not boot, so there is nothing to compare with: " + e.getMessage(),
          e);
    } finally {
      recorder.measured(
          new Measurements(
              Stats.NONE,
              PatchReach.unreached(focus),
              kernels.evidence(
                  kernels.seconds(), 0, 0, Exercise.NONE, List.of(), LeakScan.NOT_BUILT),
              kernels.vms()));
    }
  }

  /**
   * @throws BootException if base fails as the control
   */
  private boolean awaitPatched() throws BootException, InterruptedException {
    KernelConfig patched = kernels.config(Side.PATCHED);
    try {
      recorder.booted(Side.PATCHED, kernels.awaitReady(Side.PATCHED));
    } catch (BootException e) {
      Breakage.withdraw(findings, FindingKind.BOOT_FAILURE);
      accuse(e);
      return false;
    }
    Breakage.withdraw(findings, FindingKind.BOOT_FAILURE);
    String onBase = kernels.context(Side.BASE).accelerator();
    String onPatched = kernels.context(Side.PATCHED).accelerator();
    if (!onBase.equals(onPatched) && !onBase.isEmpty() && !onPatched.isEmpty()) {
      String how =
          "base runs under %s and the patched kernel under %s".formatted(onBase, onPatched);
      recorder.notice("The kernels are not treated alike: " + how + ". Pass -accel.");
      recorder.setupFault(SetupFault.Kind.UNEQUAL_DETECTION, how);
    }
    if (!patched.environment().cover()) {
      recorder.setupFault(SetupFault.Kind.NO_COVERAGE, patched.file().toString());
    }
    if (patched.vm() instanceof VmConfig.External external && external.consoles().isEmpty()) {
      recorder.setupFault(SetupFault.Kind.NO_CONSOLE, patched.file().toString());
    }
    return true;
  }

  private void accuse(BootException failure) throws BootException, InterruptedException {
    KernelConfig base = kernels.config(Side.BASE);
    KernelConfig patched = kernels.config(Side.PATCHED);
    // An oops outweighs other kernel options, which the patch itself may have brought.
    if (!ConfigComparison.bootAlike(base, patched)
        || (failure.report().isEmpty() && !ConfigComparison.warnings(base, patched).isEmpty())) {
      throw new UserException(
          "the patched kernel does not boot, but its config differs from base's, so the patch may not be the cause: "
              + failure.getMessage(),
          failure);
    }
    // Base may have come from a snapshot, which says nothing of whether this host can boot it now.
    kernels.context(Side.BASE).bootCold();
    Optional<String> title = failure.report().map(Report::title);
    if (kernels.context(Side.BASE).incidents().stream()
        .anyMatch(each ->
            title.isPresent()
                ? each.kind() == Incident.Kind.BOOT_OOPS && each.detail().equals(title.get())
                : each.kind() == Incident.Kind.BOOT_STALLED)) {
      throw new UserException(
          "the patched kernel does not boot, but a boot of base failed in the same way: "
              + failure.getMessage(),
          failure);
    }
    Breakage.record(
        findings,
        FindingKind.BOOT_FAILURE,
        "boot failure" + title.map(text -> ": " + text).orElse(""),
        "The base kernel boots, and the patched kernel failed to on every try.",
        failure.log(),
        kernels.seconds());
    recorder.stopped(Stop.BROKEN_KERNEL);
  }
}
