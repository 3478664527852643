package syzdiff.app.cli;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import syzdiff.app.text.PlainText;
import syzdiff.executor.guest.Agent;
import syzdiff.executor.guest.Initramfs;
import syzdiff.executor.runner.Runner;
import syzdiff.kernel.rpc.RpcClient;
import syzdiff.kernel.vm.ExternalBackend;
import syzdiff.kernel.vm.Tether;
import syzdiff.kernel.vm.ssh.ProcessChannel;
import syzdiff.prog.error.UserException;

/**
 * {@code syz-diff runner}. It joins again after each life of its guest, until the context is gone.
 */
@Command(name = "runner", description = "Join a guest to a kernel context of type none.")
final class RunnerCommand implements Callable<Integer> {
  private static final Logger log = LoggerFactory.getLogger(RunnerCommand.class);
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  @Mixin Verbosity verbosity;

  @Option(names = "-connect", paramLabel = "HOST:PORT", description = "The config's rpc address.")
  @Nullable String address;

  @Option(
      names = "-index",
      paramLabel = "N",
      description = "Which of the config's VMs this is, from 0.")
  int index;

  @Option(
      names = "-socket",
      paramLabel = "FILE",
      description = "The Unix socket of the guest's virtio port syzdiff.agent.")
  @Nullable Path socket;

  @Option(
      names = "-tls-ca",
      paramLabel = "FILE",
      description = "Use TLS, and trust this certificate.")
  @Nullable Path trusted;

  @Option(names = "-token-file", paramLabel = "FILE", description = "The context's token.")
  @Nullable Path token;

  @Option(
      names = "-export",
      paramLabel = "DIR",
      description = "Write the agent and its initramfs there, and exit.")
  @Nullable Path export;

  @Parameters(
      paramLabel = "COMMAND",
      description =
          "In place of -socket: a command, after --, that runs `agent stdio` in the guest.")
  List<String> command = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    verbosity.apply();
    if (export != null) {
      Files.createDirectories(export);
      Files.setPosixFilePermissions(
          Files.write(export.resolve("agent"), Agent.binary()),
          PosixFilePermissions.fromString("rwxr-xr-x"));
      Initramfs.write(export.resolve("initramfs"));
      return 0;
    }
    if (address == null
        || !address.matches(".+:\\d{1,5}")
        || (socket == null) == command.isEmpty()) {
      throw new UserException("give -connect HOST:PORT, and either -socket or a command.");
    }
    ManagedChannel channel =
        RpcClient.open(
            HostAndPort.fromString(address),
            Optional.ofNullable(trusted),
            Optional.ofNullable(token));
    try {
      serve(channel);
      return 0;
    } finally {
      channel.shutdownNow();
    }
  }

  private void serve(ManagedChannel channel) throws InterruptedException {
    boolean joined = false;
    while (true) {
      try (Runner runner = Runner.start(link(), channel, ExternalBackend.vmName(index))) {
        String reason = runner.closed().join();
        log.info("{}", PlainText.line(reason));
        if (reason.contains("UNAUTHENTICATED") || (reason.contains("UNAVAILABLE") && !joined)) {
          throw new UserException(
              "cannot join "
                  + address
                  + ": "
                  + reason
                  + ". Check the address, -tls-ca and -token-file.");
        } else if (reason.contains("UNAVAILABLE")) {
          return;
        }
        joined = true;
      } catch (IOException e) {
        if (!joined) {
          throw new UserException("cannot reach the guest: " + e.getMessage(), e);
        }
        log.debug("the guest is not back yet", e);
      }
      Thread.sleep(RETRY_PAUSE);
    }
  }

  private ByteChannel link() throws IOException {
    return socket != null
        ? SocketChannel.open(UnixDomainSocketAddress.of(socket))
        : new ProcessChannel(
            Tether.start(
                new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT)));
  }
}
