package syzdiff.bench.setup;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.KernelCompiler;
import syzdiff.kernel.build.KernelSource;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.PatchReader;

/**
 * A patch for a real kernel, which the measures with "real" in their names fuzz.
 *
 * @param base what the patch applies to
 * @param corpus a corpus.db that every tool starts with
 */
public record RealCase(BuildSpec base, Path patch, Optional<Path> corpus) {
  /** {@code NAME.base} beside {@code NAME.patch} is applied to both kernels. */
  static RealCase of(Path source, Path kconfig, Path patch, Optional<Path> corpus) {
    KernelConfiguration config = KernelConfiguration.read(kconfig);
    Path common = patch.resolveSibling(MoreFiles.getNameWithoutExtension(patch) + ".base");
    return new RealCase(
        new BuildSpec(
            KernelSource.at(source),
            config.with(config.missingForFuzzing()),
            KernelCompiler.GCC,
            Files.exists(common) ? PatchReader.read(List.of(common)).patches() : List.of()),
        patch,
        corpus);
  }
}
