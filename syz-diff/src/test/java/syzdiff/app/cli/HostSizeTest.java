package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.app.review.VmCounts;

class HostSizeTest {
  @ParameterizedTest
  @CsvSource({
    "1, 1, 1, 1, 1",
    "2, 4, 1, 1, 1",
    "2, 16, 1, 1, 2",
    "4, 16, 2, 1, 2",
    "16, 64, 2, 2, 6",
    "64, 16, 2, 2, 7"
  })
  void theVmsFillTheCoresAsFarAsMemoryAllows(
      int cores, long gibibytes, int cpus, int base, int patched) {
    HostSize host = new HostSize(cores, gibibytes << 30);

    assertThat(host.cpusPerVm()).isEqualTo(cpus);
    assertThat(host.vms(cpus)).isEqualTo(new VmCounts(base, patched));
  }
}
