package syzdiff.cluster.cli;

import com.google.common.base.Throwables;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.nio.file.Path;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import syzdiff.prog.error.UserException;

/** The options for a server that speaks TLS. */
final class TlsOptions {
  @Option(names = "-tls", description = "Use TLS. Each of the other -tls options implies it.")
  boolean enabled;

  @Option(
      names = "-tls-ca",
      paramLabel = "FILE",
      description = "Trust this authority, in place of the system's.")
  @Nullable Path authority;

  @Option(names = "-tls-cert", paramLabel = "FILE", description = "The client's certificate.")
  @Nullable Path certificate;

  @Option(names = "-tls-key", paramLabel = "FILE", description = "Its key, as PKCS #8 in PEM.")
  @Nullable Path key;

  @Option(
      names = "-tls-server-name",
      paramLabel = "NAME",
      description = "The name in the server's certificate, if the address has another.")
  @Nullable String serverName;

  boolean wanted() {
    return enabled || authority != null || certificate != null || key != null || serverName != null;
  }

  void applyTo(WorkflowServiceStubsOptions.Builder options) {
    if ((certificate == null) != (key == null)) {
      throw new UserException("-tls-cert and -tls-key go together");
    }
    try {
      SslContextBuilder context = GrpcSslContexts.forClient();
      if (authority != null) {
        context.trustManager(authority.toFile());
      }
      if (certificate != null && key != null) {
        context.keyManager(certificate.toFile(), key.toFile());
      }
      options.setSslContext(context.build());
    } catch (SSLException | IllegalArgumentException e) {
      throw new UserException(
          "cannot set TLS up: %s (%s)"
              .formatted(e.getMessage(), Throwables.getRootCause(e).getMessage()),
          e);
    }
    String name = serverName;
    if (name != null) {
      options.setChannelInitializer(channel -> channel.overrideAuthority(name));
    }
  }
}
