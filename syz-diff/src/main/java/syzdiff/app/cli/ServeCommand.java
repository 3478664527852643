package syzdiff.app.cli;

import com.google.common.base.Suppliers;
import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.page.PageServer;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;

/** {@code syz-diff serve}. */
@Command(name = "serve", description = "Serve the page of a finished run, until interrupted.")
final class ServeCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "-workdir",
      required = true,
      paramLabel = "DIR",
      description = "The run's workdir.")
  Path workdir;

  @Option(
      names = "-http",
      paramLabel = "ADDRESS",
      description = "Where to serve, such as :8080. The default is a free port on loopback.")
  HostAndPort http = HostAndPort.fromParts("127.0.0.1", 0);

  @Override
  public Integer call() {
    // Read again now and then, since a run may still be writing there.
    Supplier<RunSnapshot> run =
        Suppliers.memoizeWithExpiration(() -> ResultFiles.read(workdir), Duration.ofSeconds(2));
    RunResult result = run.get().result();
    CountDownLatch stopped = new CountDownLatch(1);
    try (Interruption ignored = new Interruption(stopped::countDown);
        PageServer server = new PageServer(http, workdir, run)) {
      spec.commandLine()
          .getOut()
          .printf("The page is at %s (verdict: %s)%n", server.url(), result.verdict().label());
      stopped.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return 0;
  }
}
