package syzdiff.repro.lab;

import java.time.Duration;

/** The run's time. */
@FunctionalInterface
public interface RunClock {
  /** Seconds since the first VM was started. */
  double seconds();

  default void sleep(Duration duration) throws InterruptedException {
    Thread.sleep(duration);
  }
}
