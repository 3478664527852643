package syzdiff.describe.drivers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import syzdiff.describe.drivers.DeviceId.UsbClass;
import syzdiff.describe.kernel.Description;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Validation;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class DriversTest {
  private static final UsbClass NONE = new UsbClass(0, 0, 0);

  private static final Driver DRIVER =
      new Driver(
          "la-mp",
          "drivers/lamp.c",
          "la-mp",
          List.of(
              new DeviceId.Usb(1, 2, 0, NONE, new UsbClass(2, 6, 0), 0, false),
              new DeviceId.Usb(1, 3, 0, NONE, new UsbClass(3, 0, 0), 0, true),
              new DeviceId.Named(DeviceId.NamedBus.I2C, "lamp", "example,lamp"),
              new DeviceId.Named(DeviceId.NamedBus.PLATFORM, "a \"lamp\"", ""),
              new DeviceId.Pci(1, 4, 0, 0, 0x20000),
              new DeviceId.Emulated("e1000", 0x8086, 0x100e, 0x20000, 0)),
          List.of());

  /** Has a word for every paragraph of the uses. */
  private static final String EVERY_KIND =
      "register_netdev usb_serial_driver video_register_device hid_driver rtc_register_device"
          + " ptp_clock_register gpiochip_add i2c_add_adapter watchdog_register_device"
          + " snd_card_register hci_register_dev";

  private static List<Program> seeds(DescriptionSet set, String code) {
    Description found =
        new Drivers(List.of(DRIVER), set).describe(Descriptions.load(set, warning -> {}), code);
    Target target = Descriptions.load(set, Map.of("drivers.txt", found.syzlang()));
    return found.seeds().stream()
        .map(seed -> ProgramText.parse(target, seed, Strictness.STRICT))
        .toList();
  }

  private static void assertEveryIdHasAProbe(List<Program> seeds) {
    assertThat(seeds).allMatch(DeviceCalls::startsWithProbe);
    assertThat(seeds.stream().map(seed -> seed.call(0).syscall().name()).distinct())
        .containsExactlyInAnyOrderElementsOf(DRIVER.ids().stream().map(DRIVER::addCall).toList());
  }

  @Test
  void everyOutlineBecomesAWholeProgram() {
    List<Program> seeds = seeds(DescriptionSet.BUNDLED, EVERY_KIND);

    assertEveryIdHasAProbe(seeds);
    long probes =
        DRIVER.ids().stream().mapToLong(id -> ProbeOutlines.of(DRIVER, id, true).size()).sum();
    List<String> lines = DriverResources.text("uses.txt").lines().toList();
    long uses = lines.stream().filter(line -> line.startsWith("#")).count();
    long calls = lines.stream().filter(line -> line.matches("[\\w$]+\\(.*")).count();
    assertThat(seeds).hasSize((int) (probes + uses));
    assertThat(seeds.stream().mapToLong(Program::size).sum())
        .isEqualTo(2 * (probes + uses) + calls);
    assertThat(seeds.stream().flatMap(seed -> seed.calls().stream()))
        .allMatch(call -> Validation.problem(call).isEmpty());
  }

  @Test
  void aDriverGetsOnlyTheUsesOfWhatItRegisters() {
    assertThat(
            seeds(DescriptionSet.BUNDLED, "devm_rtc_register_device").stream()
                .flatMap(seed -> seed.syscalls().stream())
                .map(call -> call.name()))
        .contains("ioctl$rtc_alarm", "syz_device_attributes")
        .doesNotContain("ioctl$device_network");
  }

  @Test
  void theDevicesWorkWithSyzkallersDescriptionsToo() {
    String checkout = System.getenv("SYZ_DIFF_TEST_SYZKALLER");
    assumeTrue(checkout != null, "SYZ_DIFF_TEST_SYZKALLER names no syzkaller checkout");
    DescriptionSet bundled = DescriptionSet.BUNDLED;
    List<Program> seeds =
        seeds(new DescriptionSet(Path.of(checkout), bundled.mode(), List.of()), EVERY_KIND);

    assertEveryIdHasAProbe(seeds);
    assertThat(usesOfResources(seeds)).isEqualTo(usesOfResources(seeds(bundled, EVERY_KIND)));
  }

  private static int usesOfResources(List<Program> seeds) {
    return seeds.stream()
        .flatMap(seed -> seed.calls().stream().skip(2))
        .mapToInt(call -> call.usedVariables().cardinality())
        .sum();
  }
}
