package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.describe.drivers.DeviceId;
import syzdiff.describe.drivers.DriverTables;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.build.FakeDeviceHelper;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.kernel.vm.qemu.QemuDevices;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.source.SourceTree;

/** The kernel's own drivers, on QEMU's device models and on a fake SPI chip. */
@Tag("drivers")
class DeviceModelsTest {
  private static final List<String> ON_MODELS =
      List.of(
          "drivers/nvme/host/pci.c",
          "drivers/virtio/virtio_input.c",
          "drivers/scsi/virtio_scsi.c",
          "drivers/scsi/vmw_pvscsi.c",
          "sound/pci/hda/hda_intel.c",
          "drivers/video/fbdev/cirrusfb.c");
  private static final String ON_SPI = "drivers/gpio/gpio-74x164.c";

  @TempDir Path folder;

  @Test
  void eachProbeFinishesAlsoInAGuestThatStartsFromASavedState() throws Exception {
    KernelConfiguration drivers =
        KernelConfiguration.read(Invocation.TESTDATA.resolve("drivers/models.config"));
    BuiltKernel kernel =
        new KernelBuilder(Caches.root(), progress -> {})
            .build(
                BuildSpec.lean()
                    .with(KernelConfiguration.review().withDriverSupport().with(drivers.options()))
                    .plus(List.of(FakeDeviceHelper.patch())));
    List<String> models = ON_MODELS.stream().map(file -> modelFor(kernel, file)).toList();
    Path config =
        Files.writeString(
            folder.resolve("kernel.cfg"),
            "{\"kernel_obj\": \"%s\", \"vm\": {\"qemu_args\": \"%s\"}}"
                .formatted(kernel.obj(), QemuDevices.arguments("qemu-system-x86_64", models)));
    Object[] command =
        Stream.of(List.of("probe", "-config", config), ON_MODELS, List.of(ON_SPI))
            .flatMap(List::stream)
            .toArray();

    // If the first run boots, the second starts from the state that it has saved.
    for (int run = 0; run < 2; run++) {
      Invocation probe = Invocation.of(command);
      assertThat(probe.exitCode()).as(probe.toString()).isZero();
      assertThat(probe.out().lines())
          .hasSize(ON_MODELS.size() + 1)
          .allMatch(line -> line.contains(": finished after "));
    }
  }

  private static String modelFor(BuiltKernel kernel, String file) {
    return DriverTables.read(
            KernelBinary.open(kernel.obj().resolve("vmlinux")),
            new SourceTree(kernel.src()),
            List.of(file))
        .stream()
        .flatMap(driver -> driver.ids().stream())
        .flatMap(id ->
            id instanceof DeviceId.Emulated device ? Stream.of(device.model()) : Stream.empty())
        .findFirst()
        .orElseThrow(() -> new AssertionError("no model suits " + file));
  }
}
