package syzdiff.repro.lab;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TimeShareTest {
  private double now;
  private final TimeShare share = new TimeShare(() -> now);

  /** A job that never ends, in trials of one second. Returns the time that it got. */
  private double endlessJob() {
    now = Math.max(now, share.readyAt());
    double start = now;
    share.start();
    while (!share.isUsedUp()) {
      now++;
    }
    share.stop();
    return now - start;
  }

  @Test
  void endlessJobsNeverHaveMoreThanATwentiethOfTheTimeAndOneTrial() {
    double spent = 0;
    for (int job = 0; job < 20; job++) {
      spent += endlessJob();
      assertThat(spent).isLessThanOrEqualTo(now / 20 + 1);
    }
  }

  @Test
  void aJobThatRanOutGetsLongerNextTime() {
    assertThat(endlessJob()).isLessThan(endlessJob());
  }

  @Test
  void aLongQuietTimeDoesNotBuyALongJob() {
    now = 100_000;
    assertThat(endlessJob()).isBetween(32.0, 33.0);
  }
}
