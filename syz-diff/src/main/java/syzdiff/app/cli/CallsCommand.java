package syzdiff.app.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.cache.Caches;
import syzdiff.prog.syzlang.CallNames;
import syzdiff.prog.syzlang.DescriptionSet;

/** {@code syz-diff calls}, which is also the quick way to see whether descriptions compile. */
@Command(name = "calls", description = "Print each described call, one a line.")
final class CallsCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "-syzkaller",
      paramLabel = "DIR",
      description = "Use the descriptions of this syzkaller checkout, not the bundled ones.")
  @Nullable Path syzkaller;

  @Option(
      names = "-descriptions-mode",
      paramLabel = "MODE",
      description = "Which of the checkout's calls count: manual (the default), auto or any.")
  DescriptionSet.Mode mode = DescriptionSet.Mode.MANUAL;

  @Option(
      names = "-descriptions",
      paramLabel = "DIR",
      description = "Add the .txt and .const files in this folder. May be repeated.")
  List<Path> extraDirectories = new ArrayList<>();

  @Override
  public Integer call() {
    PrintWriter err = spec.commandLine().getErr();
    List<String> names =
        CallNames.of(
            new DescriptionSet(syzkaller, mode, extraDirectories),
            Caches.root().resolve("calls"),
            warning -> err.println("syz-diff: warning: " + PlainText.line(warning)));
    PrintWriter out = spec.commandLine().getOut();
    names.forEach(name -> out.print(name + "\n"));
    return 0;
  }
}
