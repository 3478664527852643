package syzdiff.cluster.worker;

import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.flow.Reviewing;
import syzdiff.cluster.flow.SeriesFlow;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.tree.KernelClone;
import syzdiff.prog.api.Internal;

/** One machine's part in a queue: the workflows, the bookkeeping, and some slots for reviews. */
public final class ClusterWorker implements AutoCloseable {
  /** This bounds how long a cancellation takes to reach a review. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(3);

  /** Temporal takes a workflow that stands still for a second for stuck, but builds can do that. */
  private static final Duration STARVATION = Duration.ofSeconds(30);

  /** Most of them only wait, for the storage or for an earlier version to stop. */
  private static final int BOOKKEEPERS = 16;

  private final WorkerFactory factory;
  private final ScratchSpace scratch;
  private final ShardRunner runner;

  /**
   * Starts taking work.
   *
   * @param folder for work in progress; several workers may share it
   */
  public ClusterWorker(
      WorkerFactory factory,
      String queue,
      Archive archive,
      ReviewProgram program,
      int slots,
      Path folder)
      throws IOException {
    this(factory, queue, archive, program, slots, folder, Optional.empty());
  }

  /**
   * @param kernel the program's source, if missing bases are to be fetched into it
   */
  @Internal
  public ClusterWorker(
      WorkerFactory factory,
      String queue,
      Archive archive,
      ReviewProgram program,
      int slots,
      Path folder,
      Optional<KernelClone> kernel)
      throws IOException {
    this.factory = factory;
    this.scratch = ScratchSpace.claim(folder);
    this.runner = new ShardRunner(archive, program, scratch, kernel);
    Worker books = factory.newWorker(queue, options(BOOKKEEPERS));
    books.registerWorkflowImplementationTypes(SeriesFlow.class);
    books.registerActivitiesImplementations(
        new Bookkeeper(archive, new Jobs(factory.getWorkflowClient()), scratch));
    factory
        .newWorker(Reviewing.queue(queue), options(slots))
        .registerActivitiesImplementations(runner);
    factory.start();
  }

  private static WorkerOptions options(int slots) {
    return WorkerOptions.newBuilder()
        .setMaxConcurrentActivityExecutionSize(slots)
        .setMaxHeartbeatThrottleInterval(HEARTBEAT)
        .setDefaultDeadlockDetectionTimeout(STARVATION.toMillis())
        .build();
  }

  /** Takes no more work, and hands the reviews under way back with what they have found. */
  @Override
  public void close() throws IOException {
    factory.shutdown();
    runner.stop();
    factory.awaitTermination(ShardRunner.PATIENCE.plusSeconds(20).toSeconds(), TimeUnit.SECONDS);
    scratch.close();
  }
}
