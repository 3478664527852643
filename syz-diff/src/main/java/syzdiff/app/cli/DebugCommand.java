package syzdiff.app.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.debug.DebugSession;
import syzdiff.app.saved.SavedRun;
import syzdiff.repro.finding.Finding;

/** {@code syz-diff debug}. */
@Command(
    name = "debug",
    description = "Boot either kernel with a finding's reproducer, a shell and gdb's stub.")
final class DebugCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin Verbosity verbosity;
  @Mixin FindingOptions chosen;

  @Option(
      names = "-copy",
      paramLabel = "FILE",
      description = "Put this file in the guest's /root. May be repeated.")
  List<Path> files = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    verbosity.apply();
    SavedRun run = SavedRun.read(chosen.workdir);
    Finding finding = run.finding(chosen.name);
    try (Interruption ignored = new Interruption(Thread.currentThread()::interrupt)) {
      new DebugSession(run, finding, chosen.side(), chosen.config(run), files)
          .run(spec.commandLine().getOut());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return 0;
  }
}
