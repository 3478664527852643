package syzdiff.repro.lab;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** Adds up the time that one worker is at work. Thread-safe. */
@Internal
public final class TimeSpent {
  private final RunClock clock;

  @GuardedBy("this")
  private double total;

  @GuardedBy("this")
  private @Nullable Double since;

  public TimeSpent(RunClock clock) {
    this.clock = clock;
  }

  public synchronized void start() {
    since = clock.seconds();
  }

  /** Returns the seconds since {@link #start}. */
  public synchronized double stop() {
    double last = running();
    total += last;
    since = null;
    return last;
  }

  /** The total, with the work that is under way. */
  public synchronized double seconds() {
    return total + running();
  }

  @GuardedBy("this")
  private double running() {
    return since == null ? 0 : clock.seconds() - since;
  }
}
