package syzdiff.kernel.vm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class GuestClockTest {
  private static final long SECOND = 1_000_000_000;

  private long now;
  private CpuTime cpu = new CpuTime(1, 0);
  private final GuestClock clock = new GuestClock(() -> now, () -> cpu);

  @Test
  void aPauseOfTheHostCountsAsOneSecond() {
    now += 3600 * SECOND;

    assertThat(clock.tick()).isEqualTo(Duration.ofSeconds(1));
  }

  @Test
  void aStarvedGuestIsBusyAndHasOnlyTheTimeThatItRan() {
    assertThat(steadySecond(0.25, 0.75)).isEqualTo(Duration.ofMillis(250));
    assertThat(clock.busy()).isTrue();
  }

  @Test
  void severalStarvedCpusDoNotStopTheClock() {
    assertThat(steadySecond(2, 2)).isEqualTo(Duration.ofMillis(500));
    assertThat(steadySecond(0, 4)).isPositive();
  }

  @Test
  void aGuestThatWaitsForSomethingHasAllItsTime() {
    assertThat(steadySecond(0.25, 0)).isEqualTo(Duration.ofSeconds(1));
    assertThat(clock.busy()).isFalse();
  }

  @Test
  void aStarvedGuestMayEndAfterItsLimitHasPassedOnTheWallClock() throws InterruptedException {
    assertThat(clock.awaitEnd(new StarvedGuest(300), Duration.ofSeconds(100))).isTrue();
  }

  @Test
  void aStarvedGuestThatNeverEndsIsGivenUp() throws InterruptedException {
    assertThat(clock.awaitEnd(new StarvedGuest(Integer.MAX_VALUE), Duration.ofSeconds(100)))
        .isFalse();
    assertThat(now / SECOND).isBetween(380L, 400L);
  }

  private void passSecond(double running, double waiting) {
    now += SECOND;
    cpu =
        new CpuTime(
            cpu.runningNanos() + (long) (running * SECOND),
            cpu.waitingNanos() + (long) (waiting * SECOND));
  }

  /** Gets a quarter of a core. Each wait for it takes a second. */
  private final class StarvedGuest extends Process {
    private final long end;

    StarvedGuest(int seconds) {
      end = now + seconds * SECOND;
    }

    @Override
    public boolean waitFor(long timeout, TimeUnit unit) {
      passSecond(0.25, 0.75);
      return now >= end;
    }

    @Override
    public int waitFor() {
      throw new UnsupportedOperationException();
    }

    @Override
    public int exitValue() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void destroy() {}

    @Override
    public OutputStream getOutputStream() {
      return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
      return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
      return InputStream.nullInputStream();
    }
  }

  /** What a second counts for, after some in which the VM ran and waited for these shares. */
  private Duration steadySecond(double running, double waiting) {
    Duration last = Duration.ZERO;
    for (int i = 0; i < 6; i++) {
      passSecond(running, waiting);
      last = clock.tick();
    }
    return last;
  }
}
