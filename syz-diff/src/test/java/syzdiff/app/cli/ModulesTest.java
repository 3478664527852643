package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.Reason;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.saved.SavedRun;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;

/** The main job on a patch to a module, which depends on another. */
@Tag("drivers")
class ModulesTest {
  @TempDir static Path baseFolder;
  private static Path base;

  @TempDir Path folder;

  @BeforeAll
  static void buildBase() throws Exception {
    base = ModularKernel.build(baseFolder);
  }

  private Invocation compare(String patch, String... options) throws Exception {
    Path patched = ModularKernel.build(folder, patch);
    Path diff = ModularKernel.SOURCES.resolve(patch);
    return Invocation.of(
        Stream.of(List.of("-base", base, "-new", patched, "-patch", diff), List.of(options))
            .flatMap(List::stream)
            .toArray());
  }

  private Path workdir() {
    return folder.resolve("kernel-workdir");
  }

  @Test
  void aBugInAModuleIsARegressionWithSourceLinesThatRerunsShowAgain() throws Exception {
    Invocation run = compare("overrun.patch", "-time", "3m", "-fail-fast");

    assertThat(run.exitCode()).as(run.toString()).isEqualTo(1);
    SavedRun saved = SavedRun.read(workdir());
    Finding bug = saved.finding(null);
    assertThat(bug.title()).isEqualTo("KASAN: slab-out-of-bounds Read in tally_sum");
    assertThat(saved.file(bug, "patched_report").orElseThrow())
        .contains("[tally_sum] drivers/misc/tally/tally_sum.c:11")
        .contains("[tally_device] drivers/misc/tally/tally.c:36 [patched]");
    assertThat(bug.reproducer().standalone()).isEqualTo(Reproducer.Standalone.CONFIRMED);
    assertThat(Files.readString(workdir().resolve("inferred/inferred_devices.txt")))
        .contains("/dev/tally");

    Invocation again = Invocation.of("rerun", workdir());
    assertThat(again.exitCode()).as(again.toString()).isEqualTo(3);
    assertThat(again.out()).contains("drivers/misc/tally/tally_sum.c:11");
    assertThat(Invocation.of("rerun", workdir(), "-base").exitCode()).isZero();

    Path program = Files.writeString(folder.resolve("repro.prog"), bug.reproducer().fileText());
    Path config =
        Files.writeString(
            folder.resolve("run.cfg"),
            "{\"kernel_obj\": \"%s\", \"descriptions\": \"%s\"}"
                .formatted(folder.resolve("obj"), workdir().resolve("inferred")));
    Invocation byHand = Invocation.of("run", "-config", config, "-module", "tally-device", program);
    assertThat(byHand.exitCode()).as(byHand.toString()).isEqualTo(3);
    Invocation.of("run", "-config", config, "-module", "talley", program)
        .assertError("lists no module talley");
  }

  @Test
  void aHarmlessPatchToAModuleIsReachedAndClean() throws Exception {
    Invocation run = compare("harmless.patch", "-time", "90s");

    RunResult result = ResultFiles.read(workdir()).result();
    assertThat(result.verdict()).as(run.toString()).isEqualTo(Verdict.CLEAN);
    assertThat(result.patchCoverage().reached()).isEqualTo(1);
  }

  @Test
  void aModuleThatWasNotBuiltAgainIsNeverClean() throws Exception {
    Path patched = ModularKernel.build(folder);
    Path diff = ModularKernel.SOURCES.resolve("overrun.patch");
    InterfaceKernel.run(folder.resolve("linux"), "patch", "-p1", "-i", diff);

    Invocation run = Invocation.of("-base", base, "-new", patched, "-patch", diff);

    assertThat(run.exitCode()).as(run.toString()).isEqualTo(3);
    assertThat(ResultFiles.read(workdir()).result().reasons())
        .extracting(Reason::kind)
        .contains(Reason.Kind.BINARIES_DISAGREE);
  }

  @Test
  void aModuleThatDoesNotLoadIsAnErrorThatQuotesTheKernel() throws Exception {
    compare("unloadable.patch", "-time", "1m")
        .assertError(
            "the module tally_device does not load: No such device", "tally: no counter is fitted");
    assertThat(ResultFiles.read(workdir()).result().verdict()).isEqualTo(Verdict.ERROR);
  }
}
