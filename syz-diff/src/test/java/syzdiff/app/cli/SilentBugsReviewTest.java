package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.Blame;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.ResultSchema;
import syzdiff.app.result.RunResult;
import syzdiff.kernel.build.KernelSource;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Status;

/** Whole reviews of patches that no single program shows to be wrong. */
class SilentBugsReviewTest {
  @TempDir Path folder;

  private RunResult review(String patch, Object... options) throws IOException {
    List<Object> words =
        new ArrayList<>(
            List.of(
                "review", "-src", KernelSource.debian().path(), "-workdir", folder, "-cpus", "1"));
    words.addAll(List.of(options));
    words.addAll(List.of("-patch", Invocation.regression(patch)));
    Invocation run = Invocation.of(words.toArray());
    assertThat(run.exitCode()).as(run.toString()).isNotEqualTo(2);
    assertThat(ResultSchema.violations(Files.readString(folder.resolve("result.json")))).isEmpty();
    return ResultFiles.read(folder).result();
  }

  @Test
  @Tag("kernel")
  void aRaceIsForcedOnOneCpuAndItsReproducerNamesTheLine() throws IOException {
    Finding race =
        review(
                "signalfd-close-race.patch",
                "-kconfig",
                Invocation.regression("kernel.config"),
                "-enable-syscalls",
                "signalfd*,close",
                "-fail-fast")
            .findings()
            .getFirst();

    assertThat(race.status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(race.reproducer().program()).contains("preempt_at: \"do_signalfd4 fs/signalfd.c:");
    assertThat(race.reproducer().standalone()).isEqualTo(Reproducer.Standalone.CONFIRMED);
  }

  @Test
  @Tag("slow")
  void aRaceThatBaseHasInAnotherFunctionAccusesNobody() throws IOException {
    RunResult result =
        review(
            "filter-rename.patch",
            "-kconfig",
            Invocation.regression("kernel.config"),
            "-base-patch",
            Invocation.regression("filter-race.patch"),
            "-time",
            "2m");

    assertThat(result.findings())
        .anyMatch(finding -> finding.status() == Status.AFFECTS_BOTH)
        .noneMatch(finding -> finding.status() == Status.PATCHED_ONLY);
  }

  @Test
  @Tag("slow")
  void aSuiteAndASelftestThatThePatchesBreakAreBlamedOnThem() throws IOException {
    RunResult result = review("failing-tests.mbox", "-time", "2m");

    assertThat(result.blame())
        .extracting(Blame::finding, Blame::patch)
        .contains(
            tuple(Finding.idOf("failing KUnit suite cmdline"), 1),
            tuple(Finding.idOf("failing selftest filesystems/eventfd/eventfd_test.c"), 2));
  }
}
