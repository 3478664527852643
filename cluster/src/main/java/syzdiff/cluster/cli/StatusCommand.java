package syzdiff.cluster.cli;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.index.Index;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.State;

/** {@code syz-diff-cluster status}. */
@Command(name = "status", description = "Show where a job stands, or list the latest jobs.")
final class StatusCommand implements Callable<Integer> {
  @Mixin ClusterOptions cluster;

  @Parameters(arity = "0..1", paramLabel = "JOB", description = "An id that submit printed.")
  @Nullable String job;

  @Override
  public Integer call() {
    if (job == null) {
      list(cluster.archive());
    } else {
      show(new Jobs(cluster.connect()), cluster.archive(), job);
    }
    return 0;
  }

  private void list(Archive archive) {
    List<Entry> entries = new Index(archive).latest();
    if (entries.isEmpty()) {
      cluster.remark("no worker has taken up a job yet");
    }
    for (Entry entry : entries) {
      cluster.say(
          "%s  %s  %-14s  %s"
              .formatted(
                  entry.job().id(), entry.when(), entry.state().label(), entry.job().subject()));
    }
  }

  private void show(Jobs jobs, Archive archive, String given) {
    String id = archive.knownId(given);
    // In this order, a job that ends in between is not taken for a lost one.
    Optional<List<String>> progress = jobs.progress(id);
    Optional<Entry> entry = archive.entry(id);
    entry.ifPresent(known -> cluster.say(known.job().subject()));
    if (progress.isPresent()) {
      cluster.say(progress.get().isEmpty() ? "queued: waiting for a worker" : "running");
      progress.get().forEach(step -> cluster.say("  " + step));
    } else if (entry.isPresent() && entry.get().state() != State.RUNNING) {
      JobSummary.lines(archive, entry.get()).forEach(cluster::say);
    } else {
      cluster.say("lost, and can be submitted again: " + jobs.loss(id));
    }
  }
}
