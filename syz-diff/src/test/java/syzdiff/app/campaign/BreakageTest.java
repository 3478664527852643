package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.store.Workdir;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;

class BreakageTest {
  @TempDir Path root;

  @Test
  void aLaterRunWithdrawsOnlyTheKindOfFailureThatItGotPast() {
    try (Workdir workdir = Workdir.open(root, "pair")) {
      Findings findings = new Findings(workdir);
      Breakage.record(findings, FindingKind.BUILD_FAILURE, "one", "Why.", "log", 0);
      Breakage.record(findings, FindingKind.BUILD_FAILURE, "two", "Why.", "log", 0);
      Breakage.record(findings, FindingKind.BOOT_FAILURE, "three", "Why.", "log", 0);
    }
    try (Workdir workdir = Workdir.open(root, "pair")) {
      Breakage.withdraw(new Findings(workdir), FindingKind.BUILD_FAILURE);
    }
    try (Workdir workdir = Workdir.open(root, "pair")) {
      assertThat(workdir.load()).map(Finding::title).containsExactly("three");
    }
  }
}
