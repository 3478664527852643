package syzdiff.app.campaign;

import com.google.common.base.Ticker;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;

/** Time that leaves out pauses of the process, so that Ctrl-Z does not use up a run. */
final class ActiveClock {
  /** Somebody reads the clock several times a second, so a longer gap is a pause. */
  private static final long LONGEST_GAP_NANOS = Duration.ofSeconds(5).toNanos();

  private final Ticker ticker;

  @GuardedBy("this")
  private long last;

  @GuardedBy("this")
  private long active;

  @GuardedBy("this")
  private long paused;

  ActiveClock(Ticker ticker) {
    this.ticker = ticker;
    this.last = ticker.read();
  }

  synchronized double seconds() {
    long now = ticker.read();
    if (now - last > LONGEST_GAP_NANOS) {
      paused += now - last;
    } else {
      active += now - last;
    }
    last = now;
    return Duration.ofNanos(active).toMillis() / 1000.0;
  }

  synchronized double pausedSeconds() {
    return Duration.ofNanos(paused).toMillis() / 1000.0;
  }
}
