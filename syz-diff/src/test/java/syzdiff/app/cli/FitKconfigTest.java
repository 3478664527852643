package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.Reason;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.review.BasePreparation;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;

/** A review with a -kconfig in which the changed file is a module. */
@Tag("drivers")
class FitKconfigTest {
  @TempDir Path folder;

  private Path patchOf(String file, String licence) throws IOException {
    return Files.writeString(
        folder.resolve("spare.patch"),
        """
        --- a/%1$s
        +++ b/%1$s
        @@ -1,2 +1,3 @@
         // SPDX-License-Identifier: %2$s
        +int spare;
         %3$s
        """
            .formatted(file, licence, secondLine(file)));
  }

  private static String secondLine(String file) throws IOException {
    return Files.readAllLines(InterfaceKernel.objects().resolve("source").resolve(file)).get(1);
  }

  @Test
  void fittingBuildsInTheModuleWhatItDependsOnAndWhatLeadsToIt() throws Exception {
    KernelConfiguration modular =
        KernelConfiguration.lean()
            .with(
                Map.of(
                    "MODULES", "y", "IPV6", "m", "BRIDGE", "m", "DUMMY", "m", "VETH", "m", "CRC16",
                    "m"));
    BuildSpec given = BuildSpec.lean().with(modular);
    Series series = PatchReader.read(List.of(patchOf("net/bridge/br_if.c", "GPL-2.0-or-later")));
    KernelBuilder builder = new KernelBuilder(Caches.root(), progress -> {});
    List<String> notices = new ArrayList<>();

    assertThat(new BasePreparation(builder, series, false, notices::add).of(given))
        .isEqualTo(given);
    assertThat(notices).isEmpty();

    BuildSpec fitted = new BasePreparation(builder, series, true, notices::add).of(given);
    assertThat(fitted.kconfig().options())
        .as("%s", notices)
        .containsAllEntriesOf(Map.of("BRIDGE", "y", "IPV6", "y", "DUMMY", "y", "VETH", "y"))
        .containsEntry("CRC16", "m");
    assertThat(notices).singleElement().asString().contains("CONFIG_BRIDGE");
  }

  @Test
  void withoutFittingTheReasonNamesTheConfigOptionAndTheFlag() throws Exception {
    // What a review keeps of a build: it makes no modules.
    Path obj = Files.createDirectory(folder.resolve("obj"));
    for (String product : List.of("vmlinux", ".config", "arch")) {
      Files.createSymbolicLink(obj.resolve(product), InterfaceKernel.objects().resolve(product));
    }
    String file = "drivers/net/dummy.c";
    Path tree = Files.createDirectory(folder.resolve("linux"));
    InterfaceKernel.run(
        InterfaceKernel.objects().resolve("source"),
        "cp",
        "--parents",
        "Kconfig",
        "drivers/Makefile",
        "drivers/net/Makefile",
        file,
        tree);
    Path patch = patchOf(file, "GPL-2.0-only");
    InterfaceKernel.run(tree, "patch", "-p1", "-i", patch);
    Path config =
        Files.writeString(
            folder.resolve("kernel.cfg"),
            "{\"kernel_obj\": \"%s\", \"kernel_src\": \"%s\"}".formatted(obj, tree));

    Invocation run = Invocation.of("-base", config, "-new", config, "-patch", patch);

    RunResult result = ResultFiles.read(folder.resolve("kernel-workdir")).result();
    assertThat(result.verdict()).as(run.toString()).isEqualTo(Verdict.ATTENTION);
    Reason reason = result.reasons().getFirst();
    assertThat(reason.kind()).isEqualTo(Reason.Kind.NOT_BUILT);
    assertThat(reason.text()).contains("CONFIG_DUMMY=y");
    assertThat(reason.advice()).contains("-fit-kconfig");
    assertThat(run.out()).contains("CONFIG_DUMMY=y", "-fit-kconfig");
  }
}
