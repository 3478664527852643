package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import syzdiff.kernel.vm.CpuTime;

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

  /** What a second counts for, after some in which the VM ran and waited for these shares. */
  private Duration steadySecond(double running, double waiting) {
    Duration last = Duration.ZERO;
    for (int i = 0; i < 6; i++) {
      now += SECOND;
      cpu =
          new CpuTime(
              cpu.runningNanos() + (long) (running * SECOND),
              cpu.waitingNanos() + (long) (waiting * SECOND));
      last = clock.tick();
    }
    return last;
  }
}
