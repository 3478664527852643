package syzdiff.repro.loop;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.context.Crash;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.lab.AbandonedException;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.TimeSpent;

/**
 * Turns the crashes of both kernels into findings. One worker investigates them in turn: a bug with
 * many titles then costs one verdict's time before the first verdict, and the rest merge into it.
 */
public final class ReproLoop implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ReproLoop.class);

  /** A worker that is waiting for a VM notices an interrupt long before this. */
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  private final Lab lab;
  private final boolean reproduce;
  private final Dice dice;
  private final Agenda agenda;
  private final Casebook casebook;
  private final TimeSpent time;
  private final Thread worker;
  private final AtomicInteger arriving = new AtomicInteger();
  private final ExecutorService intake =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("crash intake").daemon().factory());

  private ReproLoop(Lab lab, boolean reproduce) {
    this.lab = lab;
    this.reproduce = reproduce;
    dice = lab.dice().fork();
    time = new TimeSpent(lab.clock());
    agenda = new Agenda(lab.clock(), lab.patched().sharesVm());
    casebook = new Casebook(lab, agenda);
    // Not virtual: it waits on monitors, which would hold a carrier thread on Java 21.
    worker = Thread.ofPlatform().name("repro loop").daemon().unstarted(this::work);
  }

  /**
   * Starts the loop, which takes up what earlier runs left undecided.
   *
   * @param reproduce false only records crashes, so that none gets beyond {@code suspected}
   */
  public static ReproLoop start(Lab lab, boolean reproduce) {
    ReproLoop loop = new ReproLoop(lab, reproduce);
    loop.worker.start();
    return loop;
  }

  /**
   * Takes in a crash that fuzzing hit. Never blocks.
   *
   * @return whether its title is that of a decided bug, so that hitting it again only costs time
   */
  public boolean crashed(Side side, Crash crash) {
    String title = crash.report().title();
    boolean decided =
        lab.findings().all().stream()
            .filter(f -> f.status() == Status.PATCHED_ONLY || f.status() == Status.AFFECTS_BOTH)
            .anyMatch(f -> f.title().equals(title) || f.otherTitles().contains(title));
    arriving.incrementAndGet();
    try {
      intake.execute(() -> admit(side, crash));
    } catch (RejectedExecutionException e) {
      admit(side, crash); // The loop has ended, but no crash may be lost.
    }
    return decided;
  }

  private void admit(Side side, Crash crash) {
    try {
      casebook.sighted(side, lab.kernel(side).symbolize(crash));
    } finally {
      arriving.decrementAndGet();
    }
  }

  /** Runs a known reproducer, of one program or several, on both kernels, and waits for that. */
  public KnownResult checkKnown(List<Program> programs) throws InterruptedException {
    try {
      return KnownReproducer.check(lab, casebook, programs);
    } catch (AbandonedException e) {
      log.warn("cannot check the given reproducer: {}", e.reason());
      return KnownResult.INCONCLUSIVE;
    }
  }

  /** Whether a crash still waits for its first verdict, or its files are still being made. */
  public boolean busy() {
    return arriving.get() > 0 || agenda.isBusy();
  }

  /** The time that investigations have taken so far. */
  @Internal
  public double secondsSpent() {
    return time.seconds();
  }

  private void work() {
    try {
      while (true) {
        Agenda.Entry entry = agenda.take();
        time.start();
        try {
          if (entry.urgency() == Agenda.Urgency.SECOND_LOOK) {
            lookAgain(entry.title());
          } else {
            investigate(entry.title());
          }
          casebook.release(entry.title());
        } finally {
          agenda.done(time.stop());
        }
      }
    } catch (InterruptedException e) {
      log.debug("the repro loop has stopped");
    }
  }

  private void lookAgain(String title) throws InterruptedException {
    Crash crash = casebook.assignSecondLook(title).orElse(null);
    if (crash == null) {
      return;
    }
    if (!reproduce) {
      casebook.amend(title, found -> found.unchecked.clear());
      return;
    }
    try {
      casebook.looked(
          crash,
          SecondLook.at(lab, crash, new BudgetedWork(agenda, crash.report().kind().isHang())));
    } catch (RuntimeException e) {
      // One that ran out of time keeps its place, and more time is saved up for it.
      if (!agenda.isOutOfTime()) {
        log.warn("cannot look at \"{}\" again: {}", title, e.toString());
        log.debug("the failure was", e);
        casebook.looked(crash, new SecondLook.Failed());
      }
    }
  }

  private void investigate(String title) throws InterruptedException {
    Optional<Casebook.Assignment> assignment = casebook.assign(title);
    if (assignment.isEmpty()) {
      return;
    }
    if (!reproduce) {
      giveUp(title, "the config turns reproduction off");
      return;
    }
    try {
      new Investigation(lab, casebook, agenda, dice.fork(), assignment.get()).run();
    } catch (RuntimeException e) {
      log.warn("cannot reproduce \"{}\": {}", title, e.toString());
      log.debug("the failure was", e);
      giveUp(title, "reproducing it failed (" + e.getMessage() + ")");
    }
  }

  private void giveUp(String title, String why) {
    casebook.conclude(title, Conclusion.of(new Outcome(Outcome.Kind.INCOMPLETE, why)), Map.of());
  }

  /**
   * Gives the crashes that wait for a first verdict up to {@code grace}, then closes the loop. Call
   * it after fuzzing has stopped and while the kernels are still up.
   */
  public void finish(Duration grace) throws InterruptedException {
    try {
      intake.shutdown();
      if (intake.awaitTermination(STOP_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        agenda.drain(grace);
      }
    } finally {
      close();
    }
  }

  /** As {@link #finish}, but only the investigation that is under way may go on. */
  public void finishCurrent(Duration grace) throws InterruptedException {
    agenda.refuseAll();
    finish(grace);
  }

  /** Stops at once. What is undecided becomes {@code suspected}, for a later run to take up. */
  @Override
  public void close() {
    worker.interrupt();
    intake.shutdown();
    if (!Uninterruptibles.awaitTerminationUninterruptibly(intake, STOP_LIMIT)) {
      log.warn("{} crashes are still being recorded", arriving.get());
    }
    Uninterruptibles.joinUninterruptibly(worker, STOP_LIMIT);
    casebook.end();
    lab.findings().flush();
  }
}
