package syzdiff.cluster.worker;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import io.temporal.failure.ApplicationFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.cluster.flow.Bookkeeping;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.index.Index;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.BaseCrash;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.State;
import syzdiff.cluster.merge.Attempt;
import syzdiff.cluster.merge.Merge;
import syzdiff.cluster.storage.Keys;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.error.UserException;

/** Keeps the storage's record of jobs: their states, their reports and the crashes of base. */
final class Bookkeeper implements Bookkeeping {
  private static final Logger log = LoggerFactory.getLogger(Bookkeeper.class);

  /** For an earlier version to stop and store its result, even if its worker has just been lost. */
  private static final Duration RETIREMENT = Duration.ofMinutes(3);

  private final Archive archive;
  private final Index index;
  private final Jobs jobs;
  private final ScratchSpace scratch;

  Bookkeeper(Archive archive, Jobs jobs, ScratchSpace scratch) {
    this.archive = archive;
    this.index = new Index(archive);
    this.jobs = jobs;
    this.scratch = scratch;
  }

  static UserException notShared(Archive archive, Job job) {
    return new UserException(
        "the worker's storage, %s, lacks the patches of job %s. Give submit and the workers the same -storage."
            .formatted(archive.storage().locate(""), job.id()));
  }

  @Override
  public Entry open(Entry running, boolean again) {
    return Pulse.during(
        "starting",
        () -> {
          Job job = running.job();
          if (archive.submission(job.id()).isEmpty()) {
            throw ApplicationFailure.newNonRetryableFailure(
                notShared(archive, job).getMessage(), "storage");
          }
          Optional<Entry> settled =
              archive.entry(job.id()).filter(entry -> !again && entry.state().isSettled());
          return settled.orElseGet(() -> record(running));
        });
  }

  @Override
  public List<String> retire(Job job) {
    return Pulse.during(
        "stopping earlier versions",
        () -> {
          List<String> earlier = archive.earlierVersions(job);
          List<String> stopping =
              earlier.stream().filter(id -> jobs.supersede(id, job.id())).toList();
          Stopwatch waited = Stopwatch.createStarted();
          while (stopping.stream().anyMatch(id -> jobs.progress(id).isPresent())
              && waited.elapsed().compareTo(RETIREMENT) < 0) {
            Thread.sleep(Duration.ofMillis(500));
          }
          return earlier;
        });
  }

  @Override
  public Entry merge(Entry running, Ending ending) {
    return Pulse.during(
        "merging",
        () -> {
          try (ScratchSpace.Folder folder = scratch.folder(running.job().id())) {
            return merge(running, ending, folder.path());
          }
        });
  }

  private Entry merge(Entry running, Ending ending, Path folder) throws IOException {
    String id = running.job().id();
    Optional<String> failure = Optional.ofNullable(ending.failure());
    List<Attempt> attempts = attempts(running, ending.complete(), folder.resolve("shards"));
    if (attempts.isEmpty()) {
      return running.ended(ending.otherwise(), failure.orElseThrow(), false);
    }
    Merge merge = new Merge(attempts, knownCrashes(id, attempts), failure);
    merge.writeTo(folder.resolve("report"));
    archive.storage().upload(folder.resolve("report"), Archive.report(id, running.run()));
    for (Attempt attempt : attempts) {
      for (Report report : attempt.baseCrashes()) {
        base(attempt).ifPresent(base -> archive.addBaseCrash(base, new BaseCrash(report, id)));
      }
    }
    RunResult result = merge.result();
    if (failure.isEmpty() && State.doesNotApply(result)) {
      return running.ended(State.DOES_NOT_APPLY, result.reason(), true);
    }
    State state =
        result.verdict() == Verdict.ERROR ? ending.otherwise() : State.of(result.verdict());
    return running.ended(state, result.reason(), true);
  }

  /** A complete attempt that is missing from the storage is an error, not one shard less. */
  private List<Attempt> attempts(Entry running, List<String> complete, Path folder)
      throws IOException {
    archive.storage().download(Archive.attempts(running.job().id(), running.run()), folder);
    Set<Path> folders = new TreeSet<>(Lists.transform(complete, folder::resolve));
    MoreFiles.listFiles(Files.createDirectories(folder)).stream()
        .filter(each -> Files.exists(each.resolve(ResultFiles.RESULT)))
        .forEach(folders::add);
    List<Attempt> attempts = new ArrayList<>();
    for (Path each : folders) {
      attempts.add(Attempt.read(each, complete.contains(each.getFileName().toString())));
    }
    return attempts;
  }

  private List<BaseCrash> knownCrashes(String id, List<Attempt> attempts) {
    return attempts.stream()
        .filter(attempt -> !attempt.result().findings().isEmpty())
        .flatMap(attempt -> base(attempt).stream())
        .distinct()
        .flatMap(base -> archive.baseCrashes(base).stream())
        .filter(crash -> !crash.job().equals(id))
        .toList();
  }

  private static Optional<String> base(Attempt attempt) {
    return Optional.of(attempt.result().provenance().base().sha256()).filter(Keys::isName);
  }

  @Override
  public void publish(Entry entry) {
    Pulse.during("publishing", () -> record(entry));
    log.info(
        "{} is {}: {}", entry.job().id(), entry.state().label(), PlainText.line(entry.reason()));
  }

  private Entry record(Entry entry) {
    archive.record(entry);
    index.add(entry);
    return entry;
  }
}
