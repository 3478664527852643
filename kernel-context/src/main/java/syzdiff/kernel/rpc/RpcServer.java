package syzdiff.kernel.rpc;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import syzdiff.executor.rpc.RunnerService;
import syzdiff.kernel.config.VmConfig;
import syzdiff.prog.error.UserException;

/**
 * Serves a context's runners. Those of local VMs are in this process and need no port; a config of
 * type {@code none} opens a TCP port as well.
 */
public final class RpcServer implements AutoCloseable {
  private final RunnerService service = new RunnerService();
  private final List<Server> servers = new CopyOnWriteArrayList<>();
  private final ManagedChannel channel;

  public RpcServer() {
    String name = InProcessServerBuilder.generateName();
    try {
      servers.add(
          InProcessServerBuilder.forName(name)
              .directExecutor()
              .addService(service)
              .build()
              .start());
    } catch (IOException e) {
      throw new UncheckedIOException("an in-process server cannot fail to bind", e);
    }
    channel = InProcessChannelBuilder.forName(name).directExecutor().build();
  }

  /** Also accepts runners over TCP, and returns the address that they can reach. */
  public HostAndPort listen(VmConfig.External config) {
    HostAndPort address = config.address();
    try {
      NettyServerBuilder builder =
          NettyServerBuilder.forAddress(new InetSocketAddress(address.getHost(), address.getPort()))
              .maxInboundMessageSize(RunnerService.MAX_MESSAGE_BYTES)
              .addService(service);
      config
          .tls()
          .ifPresent(
              tls -> builder.useTransportSecurity(tls.certificate().toFile(), tls.key().toFile()));
      config.tokenFile().map(Token::new).ifPresent(builder::intercept);
      Server server = builder.build().start();
      servers.add(server);
      return HostAndPort.fromParts(address.getHost(), server.getPort());
    } catch (IOException e) {
      throw new UserException(
          "cannot listen on %s: %s. Change the config's rpc key."
              .formatted(address, Throwables.getRootCause(e).getMessage()),
          e);
    } catch (IllegalArgumentException e) {
      throw new UserException("cannot use vm.tls_cert and vm.tls_key: " + e.getMessage(), e);
    }
  }

  public RunnerService service() {
    return service;
  }

  /** For runners in this process. */
  public Channel channel() {
    return channel;
  }

  @Override
  public void close() {
    channel.shutdownNow();
    servers.forEach(Server::shutdownNow);
  }
}
