package syzdiff.app.saved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.SampleRuns;
import syzdiff.executor.guest.Sandbox;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

class SavedRunTest {
  @TempDir Path folder;

  private SavedRun runWith(Path workdir, String... titles) throws IOException {
    List<Finding> findings =
        Stream.of(titles).map(title -> SampleRuns.finding(title, Status.PATCHED_ONLY)).toList();
    ResultFiles.write(workdir, SampleRuns.run(workdir, findings, 1, 1, true));
    return SavedRun.read(workdir);
  }

  @Test
  void aFindingIsNamedByItsIdOrByPartOfItsTitle() throws IOException {
    SavedRun run = runWith(folder, "WARNING in one", "WARNING in two");
    assertThat(run.finding(null).title()).isEqualTo("WARNING in one");
    assertThat(run.finding("two").title()).isEqualTo("WARNING in two");
    assertThat(run.finding(Finding.idOf("WARNING in two").substring(0, 8)).title())
        .isEqualTo("WARNING in two");
    assertThatThrownBy(() -> run.finding("WARNING"))
        .hasMessageContainingAll("several", "in one", "in two");
    assertThatThrownBy(() -> run.finding("three")).hasMessageContainingAll("no finding", "in one");
  }

  @Test
  void aMovedWorkdirHasTheDescriptionsThatTheRunWasGivenAndThoseItInferred() throws IOException {
    Path before = folder.resolve("before");
    runWith(before, "WARNING in one");
    Files.createDirectory(before.resolve("inferred"));
    new RunSetup(
            null,
            DescriptionSet.Mode.ANY,
            List.of("/outside", before + "/own"),
            1,
            Sandbox.NONE,
            "")
        .save(before);
    Path after = Files.move(before, folder.resolve("after"));

    DescriptionSet set = SavedRun.read(after).descriptions(DescriptionSet.BUNDLED);

    assertThat(set.mode()).isEqualTo(DescriptionSet.Mode.ANY);
    assertThat(set.extraDirectories())
        .containsExactly(Path.of("/outside"), after.resolve("own"), after.resolve("inferred"));
  }

  @Test
  void aReleasedWorkdirsConfigIsLookedForWhereItLiesNow() {
    Path released = Path.of(System.getProperty("syzdiff.testdata"), "released", "workdir");
    assertThatThrownBy(() -> SavedRun.read(released).config(Side.PATCHED))
        .hasMessageContainingAll(
            released.toAbsolutePath().normalize() + "/kernels/patched.cfg",
            "kernel_obj",
            "run the review again");
  }
}
