package syzdiff.kernel.rpc;

import com.google.common.net.HostAndPort;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.TlsChannelCredentials;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import syzdiff.executor.rpc.RunnerService;
import syzdiff.kernel.config.VmConfig;
import syzdiff.prog.error.UserException;

/** Connects a runner to a kernel context in another process. */
public final class RpcClient {
  private RpcClient() {}

  /**
   * Opens the channel. Off loopback, both files are required.
   *
   * @param trusted a PEM file with the server's certificate or its authority's; enables TLS
   */
  public static ManagedChannel open(
      HostAndPort address, Optional<Path> trusted, Optional<Path> tokenFile) {
    if (!VmConfig.External.isLoopback(address) && (trusted.isEmpty() || tokenFile.isEmpty())) {
      throw new UserException(
          address + " is not on loopback, so it needs -tls-ca and -token-file.");
    }
    ManagedChannelBuilder<?> builder =
        Grpc.newChannelBuilderForAddress(
                address.getHost(),
                address.getPort(),
                trusted.map(RpcClient::tls).orElseGet(InsecureChannelCredentials::create))
            .maxInboundMessageSize(RunnerService.MAX_MESSAGE_BYTES);
    tokenFile.ifPresent(file -> builder.intercept(new Token(file).presenter()));
    try {
      return builder.build();
    } catch (IllegalArgumentException e) {
      throw new UserException("cannot connect to " + address + ": " + e.getMessage(), e);
    }
  }

  private static ChannelCredentials tls(Path trusted) {
    try {
      return TlsChannelCredentials.newBuilder().trustManager(trusted.toFile()).build();
    } catch (IOException e) {
      throw new UserException(trusted + ": cannot read the certificate: " + e.getMessage(), e);
    }
  }
}
