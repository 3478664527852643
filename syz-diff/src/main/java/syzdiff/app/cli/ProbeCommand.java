package syzdiff.app.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import syzdiff.app.result.Verdict;
import syzdiff.app.single.FullCheck;
import syzdiff.app.single.ProbeRun;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.context.BootException;
import syzdiff.prog.error.UserException;

/** {@code syz-diff probe}. It exits with 3 if a driver's probe never succeeds. */
@Command(name = "probe", description = "See whether drivers accept their fake devices.")
final class ProbeCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin Verbosity verbosity;
  @Mixin AccelOption accel;

  @Option(
      names = "-config",
      required = true,
      paramLabel = "FILE",
      description = "The config of a kernel that a review of a driver has built.")
  Path file;

  @Option(names = "-time", paramLabel = "DURATION", description = "For each driver: 30s.")
  Duration time = Duration.ofSeconds(30);

  @Parameters(
      arity = "1..*",
      paramLabel = "SOURCE",
      description = "A driver's file, such as drivers/rtc/rtc-ds1307.c.")
  List<String> sources = List.of();

  @Override
  public Integer call() throws InterruptedException {
    verbosity.apply();
    ProbeRun run =
        new ProbeRun(
            accel.applyTo(ConfigReader.read(file)), sources, time, spec.commandLine().getOut());
    try {
      return run.run(verbosity.debug) ? 0 : Verdict.ATTENTION.exitCode();
    } catch (BootException e) {
      throw new UserException(FullCheck.explain(e), e);
    }
  }
}
