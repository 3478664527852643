package syzdiff.repro.leak;

import syzdiff.repro.lab.RunClock;

/** The leak check's share of the run's time, which it must save up before a turn. */
final class LeakBudget {
  private static final double SHARE = 0.1;

  /**
   * In less, the two restores would be most of a turn. It also spares a patch that crashes soon.
   */
  private static final double SHORTEST_TURN_SECONDS = 6;

  private static final double LONGEST_TURN_SECONDS = 20;

  /** After a turn, fuzzing starts from the saved state, and QEMU translates the kernel anew. */
  private static final double RETURN_SECONDS = 1.5;

  private final RunClock clock;
  private final double start;
  private double spent;

  LeakBudget(RunClock clock) {
    this.clock = clock;
    this.start = clock.seconds();
  }

  private double saved() {
    return (clock.seconds() - start) * SHARE - spent;
  }

  boolean allowsTurn() {
    return saved() >= SHORTEST_TURN_SECONDS;
  }

  /** A short run must be checked too, so the last turn only needs the check not to be in debt. */
  boolean allowsLastTurn() {
    return saved() >= 0;
  }

  double turnSeconds() {
    return Math.clamp(saved(), SHORTEST_TURN_SECONDS, LONGEST_TURN_SECONDS);
  }

  void spend(double seconds) {
    spent += seconds + RETURN_SECONDS;
  }
}
