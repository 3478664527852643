package syzdiff.cluster.watch;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.report.PatchworkApi;
import syzdiff.app.report.PatchworkCheck;
import syzdiff.app.report.PatchworkException;
import syzdiff.app.text.PlainText;
import syzdiff.cluster.tree.BaseFinder;
import syzdiff.cluster.tree.KernelClone;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * Works in rounds, and keeps nothing in memory between them. Each step is stored before the next,
 * and does no harm if it is done twice, so the process may be killed at any moment.
 *
 * @param kernel empty to leave each series' base to the workers
 * @param checks empty to post none
 * @param mailer empty to send no mail
 */
@Internal
public record Watcher(
    Feed feed,
    WatchState state,
    Optional<KernelClone> kernel,
    Submitter submitter,
    Optional<PatchworkApi> checks,
    Optional<Mailer> mailer) {
  private static final Logger log = LoggerFactory.getLogger(Watcher.class);

  private interface RoundStep {
    void run() throws IOException, InterruptedException;
  }

  /**
   * Takes in new series, and moves each open one on as far as it can go. A failure holds up only
   * its own series, and the next round tries again. Returns whether there was none.
   */
  public boolean round() throws IOException, InterruptedException {
    boolean good = attempt("reading the list", () -> feed.poll(state));
    Optional<BaseFinder> finder = kernel.map(BaseFinder::new);
    for (WatchedSeries series : state.open()) {
      good &= attempt(series.subject(), () -> advance(series, finder));
    }
    if (mailer.isPresent()) {
      good &= attempt("sending mail", mailer.get()::flush);
    }
    return good;
  }

  private static boolean attempt(String what, RoundStep step) throws InterruptedException {
    try {
      step.run();
      return true;
    } catch (IOException | RuntimeException e) {
      // An interrupt also fails whatever file or call was being waited for.
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      String why = e instanceof UserException ? String.valueOf(e.getMessage()) : e.toString();
      log.warn("{}: {}", PlainText.line(what), PlainText.line(why));
      return false;
    }
  }

  private void advance(WatchedSeries stored, Optional<BaseFinder> finder)
      throws IOException, InterruptedException {
    WatchedSeries series = stored;
    if (series.review() == null && series.feedback() == null) {
      series = state.save(submitter.assign(series, state.mbox(series), finder));
    }
    WatchedSeries.Assignment review = series.review();
    if (review != null && series.feedback() == null) {
      WatchedSeries next = submitter.follow(series, review);
      series = next.equals(series) ? series : state.save(next);
    }
    Feedback feedback = series.feedback();
    if (feedback == null) {
      return;
    }
    if (mailer.isPresent() && feedback.mail() && review != null) {
      mailer.get().add(review.job().id(), submitter.mail(review.job()));
    }
    if (checks.isPresent()) {
      post(checks.get(), feedback);
    }
    state.finish(series);
    log.info("done: {}: {}", PlainText.line(series.subject()), PlainText.line(feedback.summary()));
  }

  /** Patchwork keeps every check that it is sent, so the server is asked what it has. */
  private static void post(PatchworkApi api, Feedback feedback) throws InterruptedException {
    for (Map.Entry<Long, PatchworkCheck> check : new TreeMap<>(feedback.checks()).entrySet()) {
      try {
        if (!api.has(check.getKey(), check.getValue())) {
          api.post(check.getKey(), check.getValue());
        }
      } catch (PatchworkException e) {
        if (e.isForbidden()) {
          throw new UserException(
              "only a maintainer of the project may post checks. " + e.getMessage(), e);
        }
        if (!e.isNotFound()) {
          throw e;
        }
        log.info("Patchwork's patch {} has been deleted", check.getKey());
      }
    }
  }
}
