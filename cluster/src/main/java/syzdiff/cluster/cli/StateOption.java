package syzdiff.cluster.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The folder of a watcher. */
final class StateOption {
  @Option(
      names = "-state",
      paramLabel = "DIR",
      description =
          "Where watch keeps its cursor and its mail (~/.local/share/syz-diff/cluster/watch).")
  @Nullable Path folder;

  Path folder(ClusterOptions cluster) {
    return folder == null ? cluster.devFolder().resolve("watch") : folder;
  }
}
