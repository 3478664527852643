package syzdiff.app.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.campaign.Dismissals;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.store.AtomicFiles;
import syzdiff.executor.guest.Sandbox;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

class EarlierRunTest {
  private static final RunSetup SETUP = setup(2, "");
  private static final List<String> MISSING = List.of("data races");

  @TempDir Path workdir;
  private EarlierRun earlier;

  private static RunSetup setup(int cpus, String cmdline) {
    return new RunSetup(null, DescriptionSet.Mode.MANUAL, List.of(), cpus, Sandbox.NONE, cmdline);
  }

  private static KernelConfiguration config(String text) {
    return KernelConfiguration.parse("config", text);
  }

  @BeforeEach
  void readARun() throws IOException {
    List<Finding> findings =
        Stream.of(Status.values())
            .map(status -> SampleRuns.finding(status.label(), status))
            .toList();
    ResultFiles.write(workdir, SampleRuns.run(workdir, findings, 1, 1, true));
    SETUP.save(workdir);
    AtomicFiles.write(RunSetup.kconfig(workdir, Side.PATCHED), "CONFIG_TUN=y\nCONFIG_GONE=y\n");
    earlier =
        EarlierRun.read(
            workdir, Dismissals.read(Files.writeString(workdir.resolve("known"), "suspected")));
  }

  @Test
  void onlyWhatSpokeAgainstThePatchIsRetested() {
    assertThat(earlier.ledger().all())
        .map(Finding::title)
        .containsExactly("patched-only", "behaviour-change", "in-progress");
  }

  @Test
  void aKernelThatCouldNotShowTheBugDoesNotClearIt() {
    KernelConfiguration same = config("CONFIG_TUN=y");
    assertThat(earlier.handicap(SETUP, same, MISSING)).isEmpty();
    assertThat(earlier.handicap(SETUP, config("# CONFIG_TUN is not set"), MISSING))
        .get()
        .asString()
        .contains("CONFIG_TUN");
    assertThat(earlier.handicap(SETUP, same, List.of("KASAN"))).get().asString().contains("KASAN");
    assertThat(earlier.handicap(setup(1, ""), same, MISSING)).get().asString().contains("-cpus 2");
    assertThat(earlier.handicap(setup(2, "kasan=off"), same, MISSING))
        .get()
        .asString()
        .contains("-cmdline");
  }
}
