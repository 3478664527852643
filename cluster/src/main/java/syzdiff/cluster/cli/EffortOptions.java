package syzdiff.cluster.cli;

import java.time.Duration;
import picocli.CommandLine.Option;
import syzdiff.prog.error.UserException;

/** How much fuzzing a job gets. */
final class EffortOptions {
  private static final int MAX_SHARDS = 64;

  @Option(names = "-time", paramLabel = "DURATION", description = "Of each shard's fuzzing (10m).")
  Duration time = Duration.ofMinutes(10);

  @Option(
      names = "-shards",
      paramLabel = "N",
      description = "Fuzz N times with different seeds, and merge the results (1).")
  int shards = 1;

  void check() {
    if (shards < 1 || shards > MAX_SHARDS) {
      throw new UserException("-shards is a number from 1 to " + MAX_SHARDS);
    }
  }
}
