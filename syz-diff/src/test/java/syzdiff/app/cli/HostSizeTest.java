package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostSizeTest {
  @ParameterizedTest
  @CsvSource({"1, 1, 1, 1", "2, 16, 1, 1", "4, 16, 2, 1", "16, 64, 2, 4", "64, 16, 2, 4"})
  void theVmsFillTheCoresAsFarAsMemoryAllows(int cores, long gibibytes, int cpus, int vms) {
    HostSize host = new HostSize(cores, gibibytes << 30);

    assertThat(host.cpusPerVm()).isEqualTo(cpus);
    assertThat(host.vmsPerKernel(cpus)).isEqualTo(vms);
  }
}
