package syzdiff.app.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.result.Verdict;
import syzdiff.app.single.FullCheck;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.config.ConfigComparison;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.setup.Diagnosis;
import syzdiff.prog.error.UserException;

/** {@code syz-diff check}. It goes on past a problem, so that one run names them all. */
@Command(name = "check", description = "Find set-up problems, and name each fix.")
final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin Verbosity verbosity;
  @Mixin AccelOption accel;

  @Option(names = "-base", paramLabel = "FILE", description = "The base kernel's config.")
  @Nullable Path base;

  @Option(names = "-new", paramLabel = "FILE", description = "The patched kernel's config.")
  @Nullable Path patched;

  @Option(names = "-calls", description = "Give the reason for each disabled call.")
  boolean listCalls;

  private int problems;

  @Override
  public Integer call() throws InterruptedException {
    if (base == null && patched == null) {
      throw new UserException("name the configs to check, with -base and -new.");
    }
    verbosity.apply();
    Optional<KernelConfig> baseConfig = check("base", base);
    Optional<KernelConfig> patchedConfig = check("patched", patched);
    if (baseConfig.isPresent() && patchedConfig.isPresent()) {
      List<String> warnings = ConfigComparison.warnings(baseConfig.get(), patchedConfig.get());
      print("both", warnings.stream().map(Diagnosis::warning).toList());
    }
    spec.commandLine().getOut().println(problems == 0 ? "ready" : problems + " problem(s)");
    return problems == 0 ? 0 : Verdict.ERROR.exitCode();
  }

  private Optional<KernelConfig> check(String name, @Nullable Path file)
      throws InterruptedException {
    if (file == null) {
      return Optional.empty();
    }
    try {
      KernelConfig config = accel.applyTo(ConfigReader.read(file));
      print(name, FullCheck.of(name, config, new ContextOptions(verbosity.debug, true), listCalls));
      return Optional.of(config);
    } catch (UserException e) {
      print(name, List.of(Diagnosis.problem(requireNonNull(e.getMessage()))));
      return Optional.empty();
    }
  }

  private void print(String name, List<Diagnosis> found) {
    PrintWriter out = spec.commandLine().getOut();
    for (Diagnosis diagnosis : found) {
      problems += diagnosis.level() == Diagnosis.Level.PROBLEM ? 1 : 0;
      String level = diagnosis.level().name().toLowerCase(Locale.ROOT);
      out.printf("%-7s %s: %s%n", level, name, PlainText.block(diagnosis.text()));
    }
  }
}
