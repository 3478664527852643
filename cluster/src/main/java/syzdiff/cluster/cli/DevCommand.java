package syzdiff.cluster.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import syzdiff.cluster.worker.ReviewProgram;

/** {@code syz-diff-cluster dev}. */
@Command(
    name = "dev",
    description = "Start Temporal's development server on loopback, with one worker.")
final class DevCommand extends WorkerCommand {
  @Override
  void serve(ReviewProgram review, CountDownLatch stop) throws IOException, InterruptedException {
    try (DevServer server =
        new DevServer(cluster.address(), cluster.server(), cluster.devFolder())) {
      Files.createDirectories(cluster.devStorage());
      server.awaitReady();
      server.whenGone(stop::countDown);
      super.serve(review, stop);
      server.checkAlive();
    }
  }
}
