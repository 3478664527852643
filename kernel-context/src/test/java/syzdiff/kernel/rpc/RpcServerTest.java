package syzdiff.kernel.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.wire.Command;
import syzdiff.executor.wire.DispatchGrpc;
import syzdiff.executor.wire.Hello;
import syzdiff.executor.wire.Reply;
import syzdiff.kernel.config.VmConfig;
import syzdiff.prog.error.UserException;

@Timeout(120)
class RpcServerTest {
  @TempDir Path folder;
  private final RpcServer server = new RpcServer();
  private final List<ManagedChannel> channels = new ArrayList<>();

  @AfterEach
  void close() {
    channels.forEach(ManagedChannel::shutdownNow);
    server.close();
  }

  @Test
  void onlyARunnerWithTheTokenJoins() throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "0123456789abcdef\n");
    Path other = Files.writeString(folder.resolve("other"), "fedcba9876543210\n");
    HostAndPort address = server.listen(config(0, Optional.of(token)));

    assertThat(join(address, Optional.empty()).get()).isEqualTo(Status.Code.UNAUTHENTICATED);
    assertThat(join(address, Optional.of(other)).get()).isEqualTo(Status.Code.UNAUTHENTICATED);
    var welcome = join(address, Optional.of(token));

    assertThat(server.service().awaitAnySession(Duration.ofMinutes(1)).vmName()).isEqualTo("vm-0");
    assertThat(welcome).isNotDone();
  }

  @Test
  void aPortInUseNamesTheKeyToChange() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> server.listen(config(taken.getLocalPort(), Optional.empty())))
          .isInstanceOf(UserException.class)
          .hasMessageContainingAll("cannot listen", "rpc key");
    }
  }

  private static VmConfig.External config(int port, Optional<Path> token) {
    return new VmConfig.External(
        1, HostAndPort.fromParts("127.0.0.1", port), Optional.empty(), token, List.of());
  }

  /** Says hello, and gives the status that the call ends with. */
  private CompletableFuture<Status.Code> join(HostAndPort address, Optional<Path> token) {
    channels.add(RpcClient.open(address, Optional.empty(), token));
    CompletableFuture<Status.Code> end = new CompletableFuture<>();
    DispatchGrpc.newStub(channels.getLast())
        .join(
            new StreamObserver<Command>() {
              @Override
              public void onNext(Command command) {}

              @Override
              public void onError(Throwable failure) {
                end.complete(Status.fromThrowable(failure).getCode());
              }

              @Override
              public void onCompleted() {
                end.complete(Status.Code.OK);
              }
            })
        .onNext(Reply.newBuilder().setHello(Hello.newBuilder().setVmName("vm-0")).build());
    return end;
  }
}
