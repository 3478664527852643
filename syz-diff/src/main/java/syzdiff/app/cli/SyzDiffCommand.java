package syzdiff.app.cli;

import picocli.CommandLine;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "syz-diff",
    subcommands = {
      CheckCommand.class,
      RunCommand.class,
      RunnerCommand.class,
      CallsCommand.class,
      CorpusCommand.class,
      ExtractConstantsCommand.class,
      TitleCommand.class,
      CommandLine.HelpCommand.class,
    })
final class SyzDiffCommand implements Callable<Integer> {
  @Override
  public Integer call() {
    return 2;
  }
}
