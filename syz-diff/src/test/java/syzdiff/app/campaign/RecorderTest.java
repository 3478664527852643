package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.result.Options;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.store.Workdir;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Status;

class RecorderTest {
  @TempDir Path folder;

  @Test
  void anAccusationThatBaseCannotAnswerIsStoredAndAnnouncedAsASuspicion() {
    var options = new Options(1, 60.0, false, false, false, false, 0.5, 3, false, 0);
    var recorder =
        new Recorder(
            new Plan(
                folder,
                DescriptionSet.BUNDLED,
                null,
                "",
                options,
                List.of(),
                Dismissals.NONE,
                null,
                List.of()));
    List<Status> announced = new ArrayList<>();
    try (Workdir workdir = Workdir.open(folder, "pair")) {
      Findings ledger = new Findings(workdir);
      ledger.addListener(finding -> announced.add(finding.status()));
      recorder.findings(ledger);
      recorder.setupFault(SetupFault.Kind.UNEQUAL_DETECTION, "base lacks KASAN");

      ledger.put(SampleRuns.finding("KASAN in f", Status.PATCHED_ONLY));

      assertThat(announced).containsExactly(Status.SUSPECTED);
    }
    try (Workdir workdir = Workdir.open(folder, "pair")) {
      assertThat(workdir.load()).extracting(Finding::status).containsExactly(Status.SUSPECTED);
    }
  }
}
