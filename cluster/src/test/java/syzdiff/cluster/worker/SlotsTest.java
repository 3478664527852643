package syzdiff.cluster.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotsTest {
  @ParameterizedTest
  @CsvSource({"2, 24, 1", "32, 128, 8", "32, 16, 2", "8, 2, 1"})
  void theScarcerOfCoresAndMemoryDecides(int cores, long gibibytes, int slots) {
    assertThat(Slots.of(cores, gibibytes << 30)).isEqualTo(slots);
  }
}
