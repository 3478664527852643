package syzdiff.app.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import syzdiff.app.result.Verdict;
import syzdiff.app.single.CorpusRun;
import syzdiff.app.single.ExecutableRun;
import syzdiff.app.single.FullCheck;
import syzdiff.app.single.GuestBinary;
import syzdiff.app.single.ProgramFile;
import syzdiff.app.single.ProgramRun;
import syzdiff.app.single.SingleKernel;
import syzdiff.app.single.SmokeTest;
import syzdiff.app.single.TestRun;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.modules.KernelModules;
import syzdiff.kernel.setup.SetupCheck;
import syzdiff.prog.error.UserException;

/** {@code syz-diff run}. A crash or a failed test exits with 3, since 1 means a regression. */
@Command(name = "run", description = "Run programs, executables, a corpus or tests on one kernel.")
final class RunCommand implements Callable<Integer> {
  private static final Logger log = LoggerFactory.getLogger(RunCommand.class);
  private static final List<String> MODES =
      List.of("smoke-test", "corpus-triage", "corpus-run", "run-tests");

  @Spec CommandSpec spec;
  @Mixin Verbosity verbosity;
  @Mixin AccelOption accel;

  @Option(
      names = "-config",
      required = true,
      paramLabel = "FILE",
      description = "The kernel's config.")
  Path file;

  @Option(
      names = "-mode",
      paramLabel = "MODE",
      description = "smoke-test, corpus-triage, corpus-run or run-tests.")
  String mode = "";

  @Option(
      names = "-time",
      paramLabel = "DURATION",
      description =
          "Repeat each PROGRAM, or the corpus, for this long. The default is once. An executable gets this long, or a minute.")
  Duration time = Duration.ZERO;

  @Option(
      names = "-module",
      paramLabel = "NAME",
      description = "Load this module of the build, and those that it depends on. May be repeated.")
  List<String> modules = new ArrayList<>();

  @Option(names = "-cold", description = "Use no VM state that earlier runs saved.")
  boolean cold;

  @Parameters(
      paramLabel = "PROGRAM",
      description = "A program, an execution log or a static executable.")
  List<Path> programs = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    validate();
    verbosity.apply();
    List<GuestBinary> binaries =
        programs.stream().filter(GuestBinary::isElf).map(GuestBinary::read).toList();
    if (!binaries.isEmpty() && (binaries.size() < programs.size() || !mode.isEmpty())) {
      throw new UserException("run takes executables alone, with no program and no -mode.");
    }
    KernelConfig config =
        new KernelModules(Caches.root()).loadAll(accel.applyTo(ConfigReader.read(file)), modules);
    List<ProgramFile> files =
        binaries.isEmpty() ? programs.stream().map(ProgramFile::read).toList() : List.of();
    SetupCheck.brief(config).forEach(warning -> log.warn("{}", warning));
    ContextOptions options = new ContextOptions(verbosity.debug, cold || mode.equals("smoke-test"));
    try (SingleKernel kernel = new SingleKernel("kernel", config, options)) {
      return perform(kernel, files, binaries) ? 0 : Verdict.ATTENTION.exitCode();
    } catch (BootException e) {
      throw new UserException(FullCheck.explain(e), e);
    }
  }

  private void validate() {
    String choices = String.join(", ", MODES);
    if (mode.isEmpty() && programs.isEmpty()) {
      throw new UserException("name programs to run, or a -mode: " + choices + ".");
    } else if (!mode.isEmpty() && !MODES.contains(mode)) {
      throw new UserException("there is no mode \"" + mode + "\". Use one of " + choices + ".");
    } else if (!mode.isEmpty() && !mode.equals("run-tests") && !programs.isEmpty()) {
      throw new UserException("-mode " + mode + " takes no programs.");
    }
  }

  private boolean perform(SingleKernel kernel, List<ProgramFile> files, List<GuestBinary> binaries)
      throws BootException, InterruptedException {
    PrintWriter out = spec.commandLine().getOut();
    return switch (mode) {
      case "smoke-test" -> new SmokeTest(kernel, out).run();
      case "corpus-triage" -> kernel.perform(new CorpusRun(kernel, out)::triage);
      case "corpus-run" -> {
        CorpusRun corpus = new CorpusRun(kernel, out);
        yield kernel.perform(report -> corpus.repeat(report, time));
      }
      case "run-tests" -> kernel.perform(new TestRun(kernel, files, out));
      default ->
          kernel.perform(
              binaries.isEmpty()
                  ? new ProgramRun(kernel, files, time, out)
                  : new ExecutableRun(
                      kernel, binaries, time.isZero() ? ExecutableRun.DEFAULT_LIMIT : time, out));
    };
  }
}
