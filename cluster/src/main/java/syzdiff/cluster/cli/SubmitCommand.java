package syzdiff.cluster.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.Submission;
import syzdiff.kernel.git.GitRepository;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

/** {@code syz-diff-cluster submit}. */
@Command(name = "submit", description = "Queue a series, and print its job's id.")
final class SubmitCommand implements Callable<Integer> {
  @Mixin ClusterOptions cluster;
  @Mixin QueueOption queue;
  @Mixin EffortOptions effort;

  @Option(
      names = "-patch",
      arity = "1..*",
      paramLabel = "FILE",
      description = "A diff, a mail, an mbox, a folder of them, or - for standard input.")
  List<Path> patches = new ArrayList<>();

  @Option(
      names = "-range",
      paramLabel = "A..B",
      description = "Commits, in place of -patch. The workers' repository must have their base.")
  @Nullable String range;

  @Option(names = "-src", paramLabel = "DIR", description = "The repository of -range (.).")
  @Nullable Path repository;

  @Option(
      names = "-replaces",
      paramLabel = "JOB",
      description = "An earlier version that its subject and author do not identify.")
  @Nullable String replaces;

  @Option(names = "-again", description = "Review it even if it has a verdict.")
  boolean again;

  @Option(names = "-wait", description = "Wait for the verdict, and exit as syz-diff review does.")
  boolean wait;

  @Override
  public Integer call() throws IOException {
    effort.check();
    Series series = series();
    series.notices().forEach(cluster::remark);
    Submission submission = Submission.of(series);
    submission.check();
    Jobs jobs = new Jobs(cluster.connect());
    Archive archive = cluster.archive();
    Job job = Job.of(series, queue.name(), replaced(archive), effort.time, effort.shards);
    archive.add(job, submission);
    Optional<Entry> settled =
        archive.entry(job.id()).filter(entry -> !again && entry.state().isSettled());
    // The entry of a job that -again has queued is still that of the run before.
    if (settled.isPresent() && jobs.progress(job.id()).isEmpty()) {
      cluster.remark("reviewed before (-again reviews it anew): " + job.subject());
    } else {
      settled = Optional.empty();
      cluster.remark((jobs.start(job, again) ? "queued: " : "under way already: ") + job.subject());
    }
    cluster.say(job.id());
    if (!wait) {
      return 0;
    }
    Entry last = settled.orElseGet(() -> jobs.await(job.id()));
    JobSummary.lines(archive, last).forEach(cluster::say);
    return last.state().exitCode();
  }

  private Series series() {
    if (patches.isEmpty() == (range == null)) {
      throw new UserException("submit needs either -patch FILE or -range A..B");
    }
    if (range == null) {
      if (repository != null) {
        throw new UserException("-src goes with -range. Patches apply to the workers' own -src.");
      }
      return PatchReader.read(patches);
    }
    try (GitRepository git = GitRepository.open(repository == null ? Path.of(".") : repository)) {
      GitRepository.Range commits = git.range(range);
      Series series = commits.series();
      return new Series(
          series.patches(),
          series.subject(),
          series.author(),
          series.messageId(),
          Optional.of(commits.base().id()));
    }
  }

  /** The named job, and the versions before that. */
  private List<String> replaced(Archive archive) {
    if (replaces == null) {
      return List.of();
    }
    List<String> ids = new ArrayList<>(List.of(archive.knownId(replaces)));
    archive.entry(replaces).ifPresent(entry -> ids.addAll(archive.earlierVersions(entry.job())));
    return ids;
  }
}
