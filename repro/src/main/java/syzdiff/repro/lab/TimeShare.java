package syzdiff.repro.lab;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import syzdiff.prog.api.Internal;

/**
 * A hard share of the run's time, for one worker's jobs that are unlikely to concern the patch. The
 * time is saved up before a job starts, and the job stops between two trials once it is used up.
 * Thread-safe.
 */
@Internal
public final class TimeShare {
  private static final double SHARE = 0.05;

  /** Enough for a few programs and a restore. */
  private static final double FIRST_ALLOWANCE_SECONDS = 4;

  /** Also the longest that fuzzing stands still for one job, but for the trial under way. */
  private static final double MAX_ALLOWANCE_SECONDS = 32;

  private final RunClock clock;

  /** The time from which the savings count. */
  @GuardedBy("this")
  private double savingSince;

  @GuardedBy("this")
  private double needed = FIRST_ALLOWANCE_SECONDS;

  @GuardedBy("this")
  private double startedAt;

  @GuardedBy("this")
  private double allowance;

  public TimeShare(RunClock clock) {
    this.clock = clock;
    savingSince = clock.seconds();
  }

  /** The time on the run's clock at which enough is saved up for the next job. */
  public synchronized double readyAt() {
    return savingSince + needed / SHARE;
  }

  public synchronized void start() {
    startedAt = clock.seconds();
    savingSince = Math.max(savingSince, startedAt - MAX_ALLOWANCE_SECONDS / SHARE);
    allowance = (startedAt - savingSince) * SHARE;
  }

  public synchronized boolean isUsedUp() {
    return clock.seconds() - startedAt > allowance;
  }

  /** Takes the job's time from the savings. If it ran out, more is saved up for the next. */
  public synchronized void stop() {
    if (isUsedUp()) {
      needed = Math.min(MAX_ALLOWANCE_SECONDS, 2 * needed);
    }
    savingSince += (clock.seconds() - startedAt) / SHARE;
  }
}
