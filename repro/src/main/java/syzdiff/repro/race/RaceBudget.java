package syzdiff.repro.race;

import syzdiff.executor.request.Result;

/** The race check's share of one VM's time. Times are seconds on the run's clock. */
final class RaceBudget {
  /** For a patch that touches locks, RCU, reference counts or frees. */
  private static final double SHARE = 0.2;

  /** Any patch may add a race, as by a call from outside a lock. */
  private static final double LOW_SHARE = 0.1;

  private static final double MAX_SAVED_SECONDS = 10;
  private static final double CRASH_SECONDS = 3;

  private final double share;
  private double savingSince;

  RaceBudget(boolean touchesLocking) {
    share = touchesLocking ? SHARE : LOW_SHARE;
  }

  void start(double now) {
    savingSince = now;
  }

  boolean allows(double now) {
    savingSince = Math.max(savingSince, now - MAX_SAVED_SECONDS / share);
    return now >= savingSince;
  }

  /**
   * @param waited from sending the program to its answer. The guest may report more, since its
   *     clock also counts a pause of the host.
   */
  void charge(Result result, double waited) {
    double seconds =
        result.answered() ? Math.min(result.elapsed().toMillis() / 1000.0, waited) : CRASH_SECONDS;
    savingSince += seconds / share;
  }
}
