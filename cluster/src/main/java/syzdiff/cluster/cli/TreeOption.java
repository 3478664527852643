package syzdiff.cluster.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import syzdiff.cluster.tree.KernelClone;
import syzdiff.cluster.tree.RemoteTree;

/** The trees that bases come from. */
final class TreeOption {
  @Option(
      names = "-tree",
      paramLabel = "URL[#BRANCH]",
      description = "A git tree to fetch bases from, into -src. May be repeated.")
  List<String> trees = new ArrayList<>();

  /** Fetches them at once, so that a mistake shows now. */
  KernelClone fetchInto(Path repository) throws IOException, InterruptedException {
    KernelClone clone = new KernelClone(repository, trees.stream().map(RemoteTree::parse).toList());
    clone.fetch();
    return clone;
  }
}
