package syzdiff.app.review;

import java.nio.file.Path;
import java.util.Map;
import syzdiff.app.campaign.TestFindings;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.context.MachineReport;
import syzdiff.prog.types.Target;
import syzdiff.repro.behaviour.ChangeRecheck;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.leak.LeakRecheck;
import syzdiff.repro.loop.Recheck;

/**
 * A booted kernel that is neither of the two that a finding came from: one with a part of the
 * series, or with its next version.
 *
 * @param testSource the tree to take selftests from
 * @param findings the ledger that holds the findings and their files
 * @param target the descriptions that their reproducers are written in
 * @param renames from a function's name in the patched kernel to its name in base
 */
record ThirdKernel(
    KernelContext context,
    KernelConfig config,
    Path testSource,
    MachineReport machine,
    Findings findings,
    Target target,
    Map<String, String> renames) {
  /** Whether it has the finding too. */
  Recheck.Answer recheck(Finding finding) throws InterruptedException {
    if (finding.kind() == FindingKind.BOOT_FAILURE) {
      return Recheck.Answer.SURVIVES;
    }
    if (finding.kind() == FindingKind.SUPPORT_CHANGE) {
      return lacksCalls(finding) ? Recheck.Answer.SHOWS : Recheck.Answer.SURVIVES;
    }
    if (finding.kind() == FindingKind.TEST_FAILURE) {
      return TestFindings.recheck(finding, findings, config, testSource);
    }
    if (LeakRecheck.fits(finding)) {
      return LeakRecheck.of(finding, target, context, config.vmlinux());
    }
    return finding.kind().isOtherAnswer()
        ? ChangeRecheck.of(finding, findings, target, context)
        : Recheck.of(finding, findings, target, context, renames);
  }

  private boolean lacksCalls(Finding finding) {
    return machine.unsupportedCalls().keySet().stream()
        .anyMatch(call -> finding.calls().stream().anyMatch(row -> row.call().equals(call.name())));
  }
}
