package syzdiff.cluster.cli;

import picocli.CommandLine.Option;
import syzdiff.cluster.storage.Keys;
import syzdiff.prog.error.UserException;

/** The task queue, which stands for one kernel tree with one config. */
final class QueueOption {
  @Option(
      names = "-queue",
      paramLabel = "NAME",
      description = "The task queue (syz-diff). Its workers share one tree and one config.")
  String name = "syz-diff";

  String name() {
    if (!Keys.isName(name)) {
      throw new UserException(
          "a queue's name is letters and digits, then also . _ and -, not \"" + name + "\"");
    }
    return name;
  }
}
