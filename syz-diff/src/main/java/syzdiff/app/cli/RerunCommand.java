package syzdiff.app.cli;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.result.Verdict;
import syzdiff.app.saved.SavedRun;
import syzdiff.app.single.FullCheck;
import syzdiff.app.single.ProgramFile;
import syzdiff.app.single.ProgramRun;
import syzdiff.app.single.SingleKernel;
import syzdiff.app.text.PlainText;
import syzdiff.executor.request.ReproOptions;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;

/** {@code syz-diff rerun}. As with {@code run}, a crash exits with 3. */
@Command(name = "rerun", description = "Run a finding's reproducer again, on either kernel.")
final class RerunCommand implements Callable<Integer> {
  /** For a reproducer that does not crash on each pass. */
  private static final Duration FLAKY_TIME = Duration.ofSeconds(20);

  @Spec CommandSpec spec;
  @Mixin Verbosity verbosity;
  @Mixin FindingOptions chosen;

  @Option(
      names = "-time",
      paramLabel = "DURATION",
      description = "Repeat it for this long. The default is once, or 20s if it is flaky.")
  @Nullable Duration time;

  @Override
  public Integer call() throws InterruptedException {
    verbosity.apply();
    SavedRun run = SavedRun.read(chosen.workdir);
    Finding finding = run.finding(chosen.name);
    Reproducer reproducer = finding.reproducer();
    if (reproducer == null) {
      throw new UserException(
          "\"%s\" has no reproducer. %s".formatted(finding.title(), finding.reason()));
    }
    String name = "%s, on %s".formatted(PlainText.line(finding.title()), chosen.side().label());
    List<ProgramFile> files = List.of(new ProgramFile(name, reproducer.fileText()));
    Duration repeatFor =
        time != null ? time : isFlaky(finding, reproducer) ? FLAKY_TIME : Duration.ZERO;
    try (SingleKernel kernel =
        new SingleKernel(
            chosen.side().label(),
            chosen.config(run),
            new ContextOptions(verbosity.debug, false))) {
      boolean survived =
          kernel.perform(new ProgramRun(kernel, files, repeatFor, spec.commandLine().getOut()));
      return survived ? 0 : Verdict.ATTENTION.exitCode();
    } catch (BootException e) {
      throw new UserException(FullCheck.explain(e), e);
    }
  }

  private static boolean isFlaky(Finding finding, Reproducer reproducer) {
    Tally tally =
        finding.on(finding.status() == Status.BASE_ONLY ? Side.BASE : Side.PATCHED).reproducer();
    return tally.crashes() < tally.runs()
        || ReproOptions.parseHeader(reproducer.options()).filter(ReproOptions::repeat).isPresent();
  }
}
