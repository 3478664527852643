package syzdiff.app.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ActiveClockTest {
  @Test
  void aPauseOfTheProcessUsesUpNoTime() {
    long[] seconds = {0};
    ActiveClock clock =
        new ActiveClock(
            new Ticker() {
              @Override
              public long read() {
                return Duration.ofSeconds(seconds[0]).toNanos();
              }
            });
    seconds[0] = 2;
    assertThat(clock.seconds()).isEqualTo(2);
    seconds[0] = 602;
    assertThat(clock.seconds()).isEqualTo(2);
    seconds[0] = 603;
    assertThat(clock.seconds()).isEqualTo(3);
    assertThat(clock.pausedSeconds()).isEqualTo(600);
  }
}
