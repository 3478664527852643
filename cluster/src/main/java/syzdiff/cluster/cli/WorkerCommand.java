package syzdiff.cluster.cli;

import io.temporal.worker.WorkerFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import syzdiff.app.cli.Interruption;
import syzdiff.cluster.index.Index;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.tree.KernelClone;
import syzdiff.cluster.worker.ClusterWorker;
import syzdiff.cluster.worker.ReviewProgram;
import syzdiff.cluster.worker.Slots;
import syzdiff.kernel.cache.Caches;
import syzdiff.prog.error.UserException;

/** {@code syz-diff-cluster worker}. */
@Command(name = "worker", description = "Join a queue, and review its series until stopped.")
class WorkerCommand implements Callable<Integer> {
  private static final Logger log = LoggerFactory.getLogger(WorkerCommand.class);

  @Mixin ClusterOptions cluster;
  @Mixin QueueOption queue;
  @Mixin TreeOption trees;

  @Option(
      names = "-src",
      required = true,
      paramLabel = "TREE",
      description = "The git repository, kernel tree or tarball that the series apply to.")
  Path source;

  @Option(
      names = "-slots",
      paramLabel = "N",
      description = "Reviews at once: one for each 4 cores and 6 GiB, unless this says otherwise.")
  int slots = Slots.ofThisMachine();

  @Option(
      names = "-syz-diff",
      paramLabel = "FILE",
      description = "The program that reviews: the one beside this command, unless given.")
  Path program = Path.of(System.getProperty("syzdiff.program", "syz-diff"));

  @Option(
      names = "-require-sandbox",
      description = "Refuse to build where bubblewrap does not work.")
  boolean requireSandbox;

  @Parameters(
      paramLabel = "REVIEW-OPTION",
      description = "After --: options for every review, such as -kconfig FILE.")
  List<String> reviewOptions = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    ReviewProgram review = checkedProgram();
    CountDownLatch stop = new CountDownLatch(1);
    try (Interruption unused = new Interruption(stop::countDown)) {
      serve(review, stop);
    }
    return 0;
  }

  private ReviewProgram checkedProgram() throws IOException, InterruptedException {
    if (slots < 1) {
      throw new UserException("-slots must be at least 1");
    }
    ReviewProgram review =
        new ReviewProgram(program, source.toAbsolutePath(), reviewOptions, requireSandbox);
    review.check();
    // Left to itself, each review would fill the machine. The operator's own -vms comes later, and
    // wins.
    return slots == 1
        ? review
        : new ReviewProgram(
            review.program(),
            review.source(),
            Stream.concat(Stream.of("-vms", "1"), reviewOptions.stream()).toList(),
            requireSandbox);
  }

  /** Works until {@code stop} is counted down. */
  void serve(ReviewProgram review, CountDownLatch stop) throws IOException, InterruptedException {
    String name = queue.name();
    Optional<KernelClone> kernel =
        trees.trees.isEmpty() ? Optional.empty() : Optional.of(trees.fetchInto(source));
    WorkerFactory factory = WorkerFactory.newInstance(cluster.connect());
    Archive archive = cluster.archive();
    Path scratch = Caches.root().resolve("cluster");
    try (ClusterWorker unused =
        new ClusterWorker(factory, name, archive, review, slots, scratch, kernel)) {
      log.info(
          "working for the queue {} at {}; slots: {}; the index will be {}",
          name,
          cluster.address(),
          slots,
          archive.storage().locate(Index.PAGE));
      stop.await();
      log.info("stopping");
    }
  }
}
