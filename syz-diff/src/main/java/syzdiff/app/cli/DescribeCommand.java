package syzdiff.app.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.describe.Describer;
import syzdiff.describe.Inferred;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

@Command(
    name = "describe",
    description = "Prints the descriptions that are inferred for a patch, for you to edit.")
final class DescribeCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private Verbosity verbosity;

  @Option(
      names = "-patch",
      paramLabel = "FILE",
      description = "A diff, an mbox or a folder of patches; - for standard input. Repeatable.")
  private List<Path> patches = new ArrayList<>();

  @Option(names = "-new", paramLabel = "CONFIG", description = "The patched kernel's config.")
  private @Nullable Path patchedConfig;

  @Option(names = "-base", paramLabel = "CONFIG", description = "The base kernel's config.")
  private @Nullable Path baseConfig;

  @Option(names = "-seeds", description = "Also print the first programs, as comments.")
  private boolean seeds;

  @Override
  public Integer call() {
    verbosity.apply();
    if (patchedConfig == null || (patches.isEmpty() && baseConfig == null)) {
      throw new UserException("describe needs -new, and -patch or -base.");
    }
    Series series = patches.isEmpty() ? null : PatchReader.read(patches);
    KernelConfig patched = ConfigReader.read(patchedConfig);
    KernelFiles base = baseConfig == null ? null : files(ConfigReader.read(baseConfig));
    PatchFocus focus = PatchFocus.analyse(series, files(patched), base, patched.focusAreas());
    Inferred inferred = Describer.infer(files(patched), focus, patched.descriptions());

    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    inferred.files().values().forEach(out::println);
    if (seeds) {
      inferred.seeds().forEach(seed -> out.println(seed.replaceAll("(?m)^", "# ")));
    }
    focus.notices().forEach(err::println);
    inferred.notices().forEach(err::println);
    if (inferred.files().isEmpty()) {
      err.println("no device, socket, setting or netlink message was found to lead to the change");
    }
    return 0;
  }

  private static KernelFiles files(KernelConfig config) {
    return new KernelFiles(config.kernelObj(), config.kernelSrc());
  }
}
