package syzdiff.app.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import syzdiff.app.saved.SavedRun;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.repro.finding.Side;

/** The arguments that choose one finding of a finished run, and the kernel to try it on. */
final class FindingOptions {
  @Mixin AccelOption accel;

  @Parameters(index = "0", paramLabel = "WORKDIR", description = "The run's workdir.")
  Path workdir;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FINDING",
      description =
          "The start of its id, or a part of its title. The default is the most serious one.")
  @Nullable String name;

  @Option(names = "-base", description = "Use the base kernel, not the patched one.")
  boolean base;

  Side side() {
    return base ? Side.BASE : Side.PATCHED;
  }

  KernelConfig config(SavedRun run) {
    return accel.applyTo(run.config(side()));
  }
}
