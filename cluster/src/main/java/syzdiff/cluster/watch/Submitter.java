package syzdiff.cluster.watch;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.text.PlainText;
import syzdiff.cluster.flow.Jobs;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.State;
import syzdiff.cluster.job.Submission;
import syzdiff.cluster.tree.BaseFinder;
import syzdiff.cluster.tree.SeriesBase;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** Takes a series through the cluster, one step at a time, until its feedback is known. */
@Internal
public final class Submitter {
  private static final Logger log = LoggerFactory.getLogger(Submitter.class);

  /** A job is started again only if it left no result, as when its server lost its database. */
  private static final int MAX_STARTS = 3;

  private final Jobs jobs;
  private final Archive archive;
  private final JobSettings settings;

  /**
   * What every job gets.
   *
   * @param reportUrl where a web server shows the storage, with a slash at its end
   */
  @Internal
  public record JobSettings(String queue, Duration time, int shards, Optional<String> reportUrl) {}

  public Submitter(Jobs jobs, Archive archive, JobSettings settings) {
    this.jobs = jobs;
    this.archive = archive;
    this.settings = settings;
  }

  /**
   * Chooses the base and stores the patches. The series then has a job or, if it cannot be
   * reviewed, its feedback.
   *
   * @param finder empty to leave the base to the workers
   */
  WatchedSeries assign(WatchedSeries watched, byte[] mbox, Optional<BaseFinder> finder)
      throws IOException, InterruptedException {
    Series series;
    try {
      series = PatchReader.parse("the series", mbox);
      Submission.of(series).check();
    } catch (UserException e) {
      return watched.with(Feedback.warning(watched, "not tested: " + e.getMessage(), null));
    }
    if (finder.isEmpty()) {
      // The workers' source may be a tarball, which is the base whatever the series says.
      return store(watched, series, false);
    }
    return switch (finder.get().find(series)) {
      case SeriesBase.Stated base -> store(watched, series.on(base.commit(), List.of()), true);
      case SeriesBase.Guessed base -> {
        String notice = "The base, %.12s, is a guess: %s.".formatted(base.commit(), base.why());
        yield store(watched, series.on(base.commit(), List.of(notice)), false);
      }
      case SeriesBase.NotFound none ->
          watched.with(
              Feedback.warning(watched, State.DOES_NOT_APPLY.label() + ": " + none.why(), null));
    };
  }

  private WatchedSeries store(WatchedSeries watched, Series series, boolean statedBase) {
    Job job = Job.of(series, settings.queue(), List.of(), settings.time(), settings.shards());
    archive.add(job, Submission.of(series));
    List<String> messageIds = series.patches().stream().map(Patch::messageId).toList();
    return watched.with(new WatchedSeries.Assignment(job, messageIds, statedBase, 0));
  }

  /** Starts the job if it needs that. Once it has ended, the series has its feedback. */
  WatchedSeries follow(WatchedSeries watched, WatchedSeries.Assignment review) {
    Job job = review.job();
    // In this order, a job that ends in between is not taken for a lost one.
    if (jobs.progress(job.id()).isPresent()) {
      return review.starts() == 0 ? watched.with(review.started()) : watched;
    }
    Optional<Entry> last =
        archive
            .entry(job.id())
            .filter(entry -> entry.state().isSettled() || review.starts() > 0)
            .filter(entry -> entry.state() != State.RUNNING);
    if (last.isPresent()) {
      return watched.with(feedback(watched, review, last.get()));
    }
    if (review.starts() >= MAX_STARTS) {
      log.warn("job {} is lost: {}", job.id(), jobs.loss(job.id()));
      return watched.with(failure(watched));
    }
    jobs.start(job, false);
    log.info("queued as job {}: {}", job.id(), PlainText.line(job.subject()));
    return watched.with(review.started());
  }

  private Feedback feedback(WatchedSeries watched, WatchedSeries.Assignment review, Entry entry) {
    String link = settings.reportUrl().map(url -> url + Archive.page(entry)).orElse(null);
    String outcome = entry.state().label() + ": " + entry.reason();
    return switch (entry.state()) {
      case CLEAN, REGRESSION, ATTENTION ->
          Feedback.of(watched, review, archive.result(entry), link);
      case DOES_NOT_APPLY -> Feedback.warning(watched, outcome, link);
      case SUPERSEDED, CANCELLED -> Feedback.none(outcome);
      case ERROR, RUNNING -> {
        log.warn("job {} ended with {}", entry.job().id(), PlainText.line(outcome));
        yield failure(watched);
      }
    };
  }

  /** The cause is for the operator: it can name the workers' files. */
  private static Feedback failure(WatchedSeries watched) {
    return Feedback.warning(
        watched, "error: The test could not be run. This says nothing about the series.", null);
  }

  /** The report.eml of a job that has a verdict. */
  byte[] mail(Job job) {
    return archive
        .entry(job.id())
        .flatMap(archive::mail)
        .orElseThrow(() -> new UserException("the storage has no mail of job " + job.id()));
  }
}
