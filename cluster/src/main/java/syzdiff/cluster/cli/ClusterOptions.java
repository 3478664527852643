package syzdiff.cluster.cli;

import com.google.common.net.HostAndPort;
import io.temporal.client.WorkflowClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.text.PlainText;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.storage.Storage;
import syzdiff.prog.error.UserException;

/** The options of every command: the server, and the storage. */
final class ClusterOptions {
  private static final int DEFAULT_PORT = 7233;

  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Mixin TlsOptions tls;

  @Option(
      names = "-address",
      paramLabel = "HOST:PORT",
      description = "The Temporal server: TEMPORAL_ADDRESS, else 127.0.0.1:7233.")
  @Nullable String address;

  @Option(
      names = "-namespace",
      paramLabel = "NAME",
      description = "Its namespace: TEMPORAL_NAMESPACE, else default.")
  @Nullable String namespace;

  @Option(
      names = "-storage",
      paramLabel = "PLACE",
      description =
          "A shared folder, or https://HOST/BUCKET/PREFIX: SYZ_DIFF_STORAGE, else that of dev.")
  @Nullable String storage;

  private Main main() {
    return (Main) spec.root().userObject();
  }

  private Optional<String> setting(@Nullable String option, String variable) {
    return Optional.ofNullable(option).or(() -> variable(variable));
  }

  Optional<String> variable(String name) {
    return Optional.ofNullable(main().environment.get(name)).filter(value -> !value.isEmpty());
  }

  HostAndPort address() {
    String text = setting(address, "TEMPORAL_ADDRESS").orElse("127.0.0.1");
    if (!text.matches("([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?")) {
      throw new UserException("the server's address is HOST:PORT, not \"" + text + "\"");
    }
    try {
      return HostAndPort.fromString(text).withDefaultPort(DEFAULT_PORT);
    } catch (IllegalArgumentException e) {
      throw new UserException(String.valueOf(e.getMessage()), e);
    }
  }

  Server server() {
    return new Server(
        address().toString(),
        setting(namespace, "TEMPORAL_NAMESPACE").orElse("default"),
        tls,
        variable("TEMPORAL_API_KEY").orElse(""));
  }

  WorkflowClient connect() {
    return main().connector.apply(server());
  }

  Archive archive() {
    String place = setting(storage, "SYZ_DIFF_STORAGE").orElse(null);
    if (place == null && !Files.isDirectory(devStorage())) {
      throw new UserException(
          "name the cluster's storage with -storage, or start 'syz-diff-cluster dev' first");
    }
    return new Archive(
        Storage.open(place == null ? devStorage().toString() : place, main().environment));
  }

  /** Not in the cache, which may be deleted at any time. */
  Path devFolder() {
    return variable("XDG_DATA_HOME")
        .map(Path::of)
        .filter(Path::isAbsolute)
        .orElseGet(
            () -> Path.of(variable("HOME").orElse(System.getProperty("user.home")), ".local/share"))
        .resolve("syz-diff/cluster");
  }

  Path devStorage() {
    return devFolder().resolve("storage");
  }

  /** Prints one line, which may quote a mail or a guest. */
  void say(String line) {
    spec.commandLine().getOut().println(PlainText.line(line));
  }

  /** As {@link #say}, on standard error. */
  void remark(String line) {
    spec.commandLine().getErr().println(PlainText.line(line));
  }
}
