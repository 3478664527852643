package syzdiff.cluster.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import io.temporal.activity.Activity;
import io.temporal.client.ActivityCompletionException;
import io.temporal.failure.ApplicationFailure;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.evidence.Stop;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.app.verdict.ReleasedResults;
import syzdiff.cluster.flow.Reviewing;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.State;
import syzdiff.cluster.job.Submission;
import syzdiff.cluster.storage.Storage;
import syzdiff.cluster.tree.KernelClone;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

/** Runs one attempt of a shard as a {@code syz-diff review} process. */
final class ShardRunner implements Reviewing {
  private static final Logger log = LoggerFactory.getLogger(ShardRunner.class);

  /** A review takes up to a minute to end in good order. */
  static final Duration PATIENCE = Duration.ofSeconds(70);

  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration STORAGE_PATIENCE = Duration.ofMinutes(10);
  private static final int MAX_MESSAGE = 800;

  private final Archive archive;
  private final ReviewProgram program;
  private final ScratchSpace scratch;
  private final Optional<KernelClone> kernel;
  private volatile boolean stopping;

  ShardRunner(
      Archive archive, ReviewProgram program, ScratchSpace scratch, Optional<KernelClone> kernel) {
    this.archive = archive;
    this.program = program;
    this.scratch = scratch;
    this.kernel = kernel;
  }

  /** Ends the reviews under way, so that other workers can take them over. */
  void stop() {
    stopping = true;
  }

  @Override
  public String fuzz(Shard shard) {
    String id = shard.job().id();
    int attempt = Activity.getExecutionContext().getInfo().getAttempt();
    String name = "shard-" + shard.number() + "-try-" + attempt;
    log.info("{} {} starts: {}", id, name, PlainText.line(shard.job().subject()));
    try (Pulse pulse = new Pulse("shard " + shard.number() + " is building or booting");
        ScratchSpace.Folder folder = scratch.folder(id)) {
      RunResult result = review(shard, name, folder.path(), pulse);
      log.info("{} {} ends: {}", id, name, result.verdict().label());
      return name;
    } catch (ActivityCompletionException e) {
      log.info("{} {} is called off", id, name);
      throw e;
    } catch (IOException | InterruptedException | UserException e) {
      String why = e instanceof UserException ? String.valueOf(e.getMessage()) : e.toString();
      log.warn("{} {} fails: {}", id, name, PlainText.line(why));
      throw ApplicationFailure.newFailure(Ascii.truncate(why, MAX_MESSAGE, "..."), "review");
    }
  }

  private RunResult review(Shard shard, String name, Path workdir, Pulse pulse)
      throws IOException, InterruptedException {
    Job job = shard.job();
    Storage storage = archive.storage();
    AttemptFiles files =
        new AttemptFiles(storage, Archive.attempts(job.id(), shard.run()) + "/" + name, workdir);
    Path learnt = CorpusMemory.folderIn(workdir);
    storage.download(Archive.corpus(job.queue()), learnt);
    Process process = program.start(arguments(shard, workdir), files.log());
    boolean stopped;
    try {
      stopped = !follow(shard, process, files, pulse);
      if (stopped) {
        process.toHandle().destroy();
        process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      }
    } finally {
      Tether.kill(process);
    }
    save(files, pulse);
    Optional<RunResult> result = files.result();
    if (result.isPresent() && result.get().stats().programs() > 0) {
      try {
        storage.upload(learnt, Archive.corpus(job.queue()));
      } catch (UserException e) {
        log.warn("cannot store the corpus: {}", e.getMessage());
      }
    }
    if (stopped) {
      throw pulse
          .recall()
          .map(RuntimeException.class::cast)
          .orElseGet(() -> new UserException("its worker was shut down"));
    }
    return verdict(process.exitValue(), result, files.log());
  }

  private List<String> arguments(Shard shard, Path workdir)
      throws IOException, InterruptedException {
    Job job = shard.job();
    Path series = workdir.resolve("series");
    Submission submission =
        archive.submission(job.id()).orElseThrow(() -> Bookkeeper.notShared(archive, job));
    submission.writeTo(series);
    if (kernel.isPresent() && !submission.baseCommit().isEmpty()) {
      // If no tree has it, the review says so.
      kernel.get().obtain(submission.baseCommit());
    }
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of("-patch", series.toString(), "-workdir", workdir.toString()));
    arguments.addAll(List.of("-time", seconds(job), "-seed", Long.toString(shard.seed())));
    arguments.addAll(EarlierReproducers.prepare(archive, shard.retest(), workdir));
    return arguments;
  }

  private static String seconds(Job job) {
    return BigDecimal.valueOf(job.fuzzMillis(), 3).stripTrailingZeros().toPlainString() + "s";
  }

  /** Returns false if the review has to be stopped before its end. */
  private boolean follow(Shard shard, Process process, AttemptFiles files, Pulse pulse)
      throws InterruptedException {
    while (!process.waitFor(TICK.toMillis(), TimeUnit.MILLISECONDS)) {
      if (isCalledOff(pulse)) {
        return false;
      }
      files
          .news()
          .ifPresent(result -> {
            files.checkpoint(result);
            pulse.report(
                "shard %d has run %d programs; findings: %d"
                    .formatted(
                        shard.number(), result.stats().programs(), result.findings().size()));
          });
    }
    return true;
  }

  /** A finished review is worth waiting for a storage that is down. */
  private void save(AttemptFiles files, Pulse pulse) throws IOException, InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      try {
        files.save();
        return;
      } catch (UserException e) {
        if (isCalledOff(pulse) || waited.elapsed().compareTo(STORAGE_PATIENCE) > 0) {
          throw e;
        }
        log.warn("{}; trying again", e.getMessage());
        Thread.sleep(TICK.multipliedBy(10));
      }
    }
  }

  private boolean isCalledOff(Pulse pulse) {
    return stopping || pulse.recall().isPresent();
  }

  /** An exit code alone proves nothing: a JVM that cannot start exits with 1 too. */
  private static RunResult verdict(int exitCode, Optional<RunResult> written, Path log)
      throws IOException {
    RunResult result = written.filter(RunResult::finished).orElse(null);
    if (result == null || result.verdict().exitCode() != exitCode) {
      String last = new String(Files.readAllBytes(log), UTF_8).strip();
      throw new UserException(
          "the review ended with code %d and no verdict: %s"
              .formatted(exitCode, last.substring(last.lastIndexOf('\n') + 1)));
    }
    if (result.verdict() == Verdict.ERROR && !State.doesNotApply(result)) {
      throw new UserException(result.reason());
    }
    // Another try can give the verdict that a signal has cut off.
    if (ReleasedResults.evidenceOf(result).stop() == Stop.INTERRUPTED) {
      throw new UserException("the review was interrupted");
    }
    return result;
  }
}
