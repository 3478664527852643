package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.kernel.build.KernelSource;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Status;

/** One review of four drivers, each on another bus, with a chip id to pass and a planted bug. */
@Tag("drivers")
class DriversReviewTest {
  @TempDir Path workdir;

  @Test
  void eachBusHasItsBugFound() throws Exception {
    Path cases = Invocation.regression("series.mbox").getParent().resolveSibling("drivers");
    ListAppender<ILoggingEvent> failedRestores = new ListAppender<>();
    failedRestores.start();
    Logger vms = (Logger) LoggerFactory.getLogger("syzdiff.kernel.vm.qemu.AgentVm");
    vms.setLevel(Level.DEBUG);
    vms.addAppender(failedRestores);
    Invocation run =
        Invocation.of(
            "review",
            "-src",
            KernelSource.debian().path(),
            "-base-patch",
            cases.resolve("lamp.base"),
            "-patch",
            cases.resolve("lamp.patch"),
            "-workdir",
            workdir,
            "-cold",
            "-time",
            "10m");
    vms.detachAppender(failedRestores);
    vms.setLevel(null);

    assertThat(run.exitCode()).as(run.toString()).isEqualTo(1);
    RunResult result = ResultFiles.read(workdir).result();
    for (String bus : List.of("usb", "i2c", "platform", "pci")) {
      List<Finding> bugs =
          result.findings().stream()
              .filter(finding -> finding.status() == Status.PATCHED_ONLY)
              .filter(finding -> finding.reproducer().program().contains("$lamp_" + bus))
              .toList();
      assertThat(bugs).as(bus).isNotEmpty().allMatch(bug -> bug.reason().contains("fake device"));
      assertThat(bugs)
          .as("%s: %s", bus, bugs.stream().map(Finding::reproducer).toList())
          .extracting(bug -> bug.reproducer().standalone())
          .contains(Reproducer.Standalone.CONFIRMED);
    }
    // The helper cuts delays short. If it cut a panic's, each crash would cost a new QEMU.
    int crashes = result.findings().stream().mapToInt(bug -> bug.patched().crashes()).sum();
    assertThat(failedRestores.list).hasSizeLessThan(crashes);
  }
}
