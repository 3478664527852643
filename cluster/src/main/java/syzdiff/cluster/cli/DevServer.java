package syzdiff.cluster.cli;

import com.google.common.base.Stopwatch;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import syzdiff.kernel.vm.Executables;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

/** Temporal's own development server, as a child process that keeps its state in a file. */
final class DevServer implements AutoCloseable {
  private static final Duration START = Duration.ofMinutes(2);

  private final Server server;
  private final Path log;
  private final Process process;

  DevServer(HostAndPort address, Server server, Path folder) throws IOException {
    this.server = server;
    this.log = folder.resolve("temporal.log");
    Path program =
        Executables.find("temporal")
            .orElseThrow(() ->
                new UserException(
                    "dev needs the program 'temporal' on PATH. It is Temporal's command line;"
                        + " conda-forge has it as temporalio-cli."));
    if (server.tls().wanted() || !server.apiKey().isEmpty()) {
      throw new UserException("the development server knows neither TLS nor TEMPORAL_API_KEY");
    }
    String ip = freeLoopback(address);
    Files.createDirectories(folder);
    ProcessBuilder builder =
        new ProcessBuilder(
                program.toString(),
                "server",
                "start-dev",
                "--headless",
                "--ip=" + ip,
                "--port=" + address.getPort(),
                "--namespace=" + server.namespace(),
                "--db-filename=" + folder.resolve("temporal.db"),
                "--dynamic-config-value=frontend.enableServerVersionCheck=false")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("TEMPORAL_VERSION_CHECK_DISABLED", "1");
    this.process = Tether.start(builder);
  }

  private static String freeLoopback(HostAndPort address) {
    String ip = address.getHost().equals("localhost") ? "127.0.0.1" : address.getHost();
    if (!InetAddresses.isInetAddress(ip) || !InetAddresses.forString(ip).isLoopbackAddress()) {
      throw new UserException(
          "the development server has no login, so it listens on loopback only, not at " + address);
    }
    try {
      new ServerSocket(address.getPort(), 1, InetAddresses.forString(ip)).close();
      return ip;
    } catch (IOException e) {
      throw new UserException(
          "cannot listen at %s (%s). Choose another -address, or join that server with 'worker'."
              .formatted(address, e.getMessage()),
          e);
    }
  }

  void awaitReady() throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      process.waitFor(500, TimeUnit.MILLISECONDS);
      checkAlive();
      try {
        server.connect().getWorkflowServiceStubs().shutdownNow();
        return;
      } catch (UserException e) {
        if (waited.elapsed().compareTo(START) > 0) {
          throw new UserException("the development server does not answer; see " + log, e);
        }
      }
    }
  }

  void whenGone(Runnable action) {
    var unused = process.onExit().thenRun(action);
  }

  void checkAlive() {
    if (!process.isAlive()) {
      throw new UserException(
          "the development server ended with code " + process.exitValue() + "; see " + log);
    }
  }

  /** Its database is safe against a kill. */
  @Override
  public void close() {
    Tether.kill(process);
  }
}
