package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.result.Verdict;

class BadInputTest {
  @TempDir Path folder;
  private Path config;

  @BeforeEach
  void writeConfig() throws IOException {
    config =
        Files.writeString(folder.resolve("k.cfg"), "{\"kernel_obj\": \"%s\"}".formatted(folder));
  }

  @Test
  void aMissingConfigIsNamed() {
    Invocation.of("-base", folder.resolve("absent.cfg"), "-new", config).assertError("absent.cfg");
  }

  @Test
  void aMalformedConfigIsNamed() throws IOException {
    Path broken = Files.writeString(folder.resolve("broken.cfg"), "{\"kernel_obj\": ");
    Invocation.of("--base=" + config, "--new", broken).assertError("broken.cfg");
  }

  @Test
  void aMalformedPatchIsNamed() throws IOException {
    Path patch = Files.writeString(folder.resolve("x.diff"), "no diff here\n");
    Invocation.of("-base", config, "-new", config, "-patch", patch).assertError("x.diff");
  }

  @Test
  void aFolderWithNoKernelIsNamed() {
    Invocation.of("-base", config, "-new", config).assertError("vmlinux");
  }

  @Test
  void usageMistakesSayWhatIsExpected() {
    Invocation.of().assertError("-base and -new");
    Invocation.of("-tim", "1m").assertError("-time");
    Invocation.of("-time", "10 minutes").assertError("such as 90s");
    Invocation.of("-base", config, "-new", config, "-min-coverage", "50")
        .assertError("from 0 to 1");
    Invocation.of("review", "-src", folder, "-workdir", folder)
        .assertError("-patch FILE or -range");
    Invocation.of("serve", "-workdir", folder).assertError("has no result.json");
  }

  @Test
  void durationsAreReadAsGoWritesThem() {
    assertThat(Stream.of("90", "1.5m", "1h30m", "250ms").map(Durations::parse))
        .containsExactly(
            Duration.ofSeconds(90),
            Duration.ofSeconds(90),
            Duration.ofMinutes(90),
            Duration.ofMillis(250));
  }

  @Test
  void everyCommandHasHelp() {
    for (String command : new CommandLine(new SyzDiffCommand()).getSubcommands().keySet()) {
      assertThat(Invocation.of(command, "--help").out()).contains("syz-diff " + command);
    }
  }

  @Test
  void anErrorReplacesTheResultOfAnEarlierRun() throws IOException {
    Path workdir = folder.resolve("out");
    Path own =
        Files.writeString(
            folder.resolve("own.cfg"),
            "{\"kernel_obj\": \"%s\", \"workdir\": \"%s\"}".formatted(folder, workdir));
    for (List<?> command :
        List.of(
            List.of("-base", config, "-new", own),
            List.of(
                "review",
                "-src",
                folder,
                "-workdir",
                workdir,
                "-patch",
                folder.resolve("absent.diff")))) {
      ResultFiles.write(workdir, SampleRuns.run(workdir, List.of(), 1, 1, true));
      assertThat(ResultFiles.read(workdir).result().verdict()).isEqualTo(Verdict.CLEAN);

      assertThat(Invocation.of(command.toArray()).exitCode()).isEqualTo(2);

      assertThat(ResultFiles.read(workdir).result().verdict()).isEqualTo(Verdict.ERROR);
      assertThat(workdir.resolve("patchwork.json")).content().doesNotContain("success");
    }
  }

  @Test
  void reviewRefusesWrongOptionsBeforeItBuilds() throws IOException {
    Invocation.of("review", "-src", folder, "-mem", "4").assertError("-mem is in MiB");
    Invocation.of(
            "review", "-src", folder, "-qemu-args", "-cpu max", "-qemu", folder.resolve("absent"))
        .assertError("absent");
    Invocation.of("review", "-src", folder, "-accel", "xen").assertError("-accel");
    Invocation.of("review", "-src", folder, "-patch", "x.diff", "O=build")
        .assertError("O cannot be set");
    Files.createFile(folder.resolve("Kconfig"));
    Invocation.of(
            "review",
            "-src",
            folder,
            "-patch",
            Invocation.regression("pipe-resize.patch"),
            "-since",
            folder)
        .assertError("has no result.json");
  }

  @Test
  void aRunWithNoFindingHasNothingToDebugOrRerun() throws IOException {
    ResultFiles.write(folder, SampleRuns.run(folder, List.of(), 1, 1, true));
    Invocation.of("debug", folder).assertError("has no finding");
    Invocation.of("rerun", folder).assertError("has no finding");
  }

  @Test
  void anExecutableThatCannotRunInAGuestIsRefused() throws IOException {
    Invocation.of("run", "-config", config, "/bin/sh").assertError("-static");
    Path cut =
        Files.write(
            folder.resolve("cut"), Arrays.copyOf(Files.readAllBytes(Path.of("/bin/sh")), 60));
    Invocation.of("run", "-config", config, cut).assertError("damaged");
  }
}
