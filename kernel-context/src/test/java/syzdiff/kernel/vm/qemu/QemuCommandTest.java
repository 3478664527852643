package syzdiff.kernel.vm.qemu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.VmConfig;

class QemuCommandTest {
  @TempDir Path folder;

  @Test
  void theDefaultGuestHasNoNetwork() {
    List<String> line = new ArrayList<>(command(Map.of(), Accelerator.TCG).machine(0, 0));
    line.addAll(QemuCommand.agentGuest(folder, folder, folder));

    assertThat(line).contains("-nodefaults").noneMatch(word -> word.matches("-(net|nic).*"));
  }

  @Test
  void aModelThatQemuCannotSaveIsPluggedInLaterExceptOnTheTerminal() {
    String nvme = "nvme,serial=a,drive=syz-diff-disk,id=syz-diff-driver1";
    String arguments =
        "-device e1000,id=syz-diff-driver0"
            + " -drive if=none,id=syz-diff-disk,driver=null-co,read-zeroes=on -device "
            + nvme;
    QemuCommand command = command(Map.of("vm", Map.of("qemu_args", arguments)), Accelerator.TCG);

    assertThat(command.machine(0, 0))
        .contains("e1000,id=syz-diff-driver0")
        .doesNotContain(nvme, "-drive")
        .anyMatch(word -> word.startsWith("pci-bridge,"));
    assertThat(QemuDevices.hotplugCommands(command.config().arguments()))
        .satisfiesExactly(
            first -> assertThat(first).startsWith("drive_add "),
            second -> assertThat(second).startsWith("device_add " + nvme + ",bus="));
    assertThat(QemuDevices.without(command.config().arguments())).isBlank();
    assertThat(command.interactive(0, folder, "", folder)).contains(nvme, "-drive");
  }

  @Test
  void consoleLinesSayWhetherTheKernelWroteThem() {
    List<String> line = command(Map.of(), Accelerator.TCG).machine(0, 0);

    assertThat(line.get(line.indexOf("-append") + 1)).contains("console_msg_format=syslog");
  }

  @Test
  void aDiskGuestReachesNothingAndIsReachedOnLoopbackOnly() throws IOException {
    Path image = Files.createFile(folder.resolve("a,b.img"));
    QemuCommand command =
        command(
            Map.of(
                "image", image.toString(), "vm", Map.of("image_device", "drive if=virtio,file=")),
            Accelerator.KVM);

    assertThat(command.diskGuest(command.config().disk().orElseThrow(), 2222))
        .contains("user,id=net0,restrict=on,hostfwd=tcp:127.0.0.1:2222-:22", "-snapshot")
        .containsSequence("-drive", "if=virtio,file=" + folder + "/a,,b.img");
  }

  @Test
  void theUsersKvmOptionsGoWhereKvmDoesNotWork() {
    var keys =
        Map.of("vm", Map.of("qemu_args", "-enable-kvm -cpu host,migratable=off -name vm{{INDEX}}"));

    assertThat(command(keys, Accelerator.TCG).machine(3, 0))
        .containsSequence("-accel", "tcg")
        .containsSequence("-name", "vm3")
        .doesNotContain("-enable-kvm", "host,migratable=off");
    assertThat(command(keys, Accelerator.KVM).machine(3, 0))
        .containsOnlyOnce("-enable-kvm", "-cpu")
        .doesNotContain("-accel");
  }

  @Test
  void underKvmTheCpuStaysOneThatQemuCanSave() {
    var keys = Map.of("vm", Map.of("qemu_args", "-enable-kvm -cpu host,migratable=off,+x2apic"));
    assertThat(command(keys, Accelerator.KVM).machine(0, 0))
        .containsSequence("-cpu", "host,+x2apic");
    assertThat(command(keys, Accelerator.KVM).cpu()).isEqualTo("host,+x2apic");
  }

  @Test
  void anImageKeepsTheNameEth0() throws IOException {
    String image = Files.createFile(folder.resolve("disk")).toString();
    List<String> line =
        command(Map.of("image", image, "vm", Map.of("kernel", image)), Accelerator.TCG)
            .machine(0, 0);
    assertThat(line.get(line.indexOf("-append") + 1)).contains("net.ifnames=0");
  }

  @Test
  void aGuestForDebuggingHasNoWatchdogAndNoNetwork() {
    List<String> line =
        command(Map.of("vm", Map.of("cmdline", "own=1")), Accelerator.TCG)
            .interactive(0, folder, "rdinit=/sh", folder.resolve("gdb"));
    assertThat(line.get(line.indexOf("-append") + 1))
        .contains("nowatchdog", "hung_task_timeout_secs=0", "rcu_cpu_stall_suppress=1")
        .doesNotContain("panic_on_warn", "oops=panic")
        .endsWith("own=1 rdinit=/sh");
    assertThat(line).contains("-gdb").noneMatch(word -> word.matches("-(net|nic).*|.*tcp:.*"));
  }

  private QemuCommand command(Map<String, ?> keys, Accelerator accelerator) {
    Map<String, Object> all = new HashMap<>(keys);
    all.put("kernel_obj", folder.toString());
    VmConfig.Qemu vm = (VmConfig.Qemu) ConfigReader.of(folder.resolve("c.cfg"), all).vm();
    return new QemuCommand(Path.of("qemu"), vm, vm.bootImage(folder), accelerator, true);
  }
}
