package syzdiff.app.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

/** The options that name a change and its built kernels, for the commands that only analyse it. */
final class FocusInputs {
  @Option(
      names = "-patch",
      paramLabel = "FILE",
      description = "A diff, an mbox or a folder of patches; - for standard input. Repeatable.")
  private List<Path> patches = new ArrayList<>();

  @Option(names = "-new", paramLabel = "CONFIG", description = "The patched kernel's config.")
  private @Nullable Path patchedConfig;

  @Option(names = "-base", paramLabel = "CONFIG", description = "The base kernel's config.")
  private @Nullable Path baseConfig;

  /** Reads the patches. Null without any. */
  @Nullable Series series() {
    return patches.isEmpty() ? null : PatchReader.read(patches);
  }

  boolean namesKernel() {
    return patchedConfig != null || baseConfig != null;
  }

  /** Fails with {@code usage} unless there is a patched kernel and a way to find what changed. */
  KernelConfig patched(String usage) {
    if (patchedConfig == null || (patches.isEmpty() && baseConfig == null)) {
      throw new UserException(usage);
    }
    return ConfigReader.read(patchedConfig);
  }

  PatchFocus analyse(@Nullable Series series, KernelConfig patched) {
    KernelConfig base = baseConfig == null ? null : ConfigReader.read(baseConfig);
    ChangedModules modules =
        ChangedModules.of(series, base == null ? List.of(patched) : List.of(base, patched));
    return PatchFocus.analyse(
        series,
        files(modules.loadInto(patched)),
        base == null ? null : files(modules.loadInto(base)),
        patched.focusAreas());
  }

  static KernelFiles files(KernelConfig config) {
    return new KernelFiles(config.kernelObj(), config.kernelSrc());
  }
}
