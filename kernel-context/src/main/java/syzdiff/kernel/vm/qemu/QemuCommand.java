package syzdiff.kernel.vm.qemu;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.executor.guest.Agent;
import syzdiff.kernel.config.VmConfig;

/**
 * Builds QEMU's command line.
 *
 * @param panicOnWarning off when the config ignores some reports, which the guest must survive
 */
record QemuCommand(
    Path binary,
    VmConfig.Qemu config,
    Optional<Path> kernel,
    Accelerator accelerator,
    boolean panicOnWarning) {

  static final String AGENT_CHARDEV = "agent";

  /**
   * The older "pc" machine makes a KASAN kernel interpret ACPI tables for ten seconds, and q35 for
   * one. Without ACPI there would be no timer to calibrate the guest's clock against.
   */
  private static final List<String> LEAN_MACHINE =
      words(
          "-machine q35,smm=off,sata=off,smbus=off,usb=off"
              + " -global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off");

  private static final List<String> KERNEL_OPTIONS =
      List.of(
          "console=ttyS0 nokaslr",
          // The serial port is slow: boot with warnings only, then show what reports consist of.
          "loglevel=5 sysctl.kernel.printk=7",
          // A busy host makes the guest's timers look broken.
          "no_timer_check nmi_watchdog=0",
          // Time that finds no bugs. Closing a packet socket alone would wait 20 ms for RCU.
          "rcupdate.rcu_expedited=1",
          "mitigations=off noreplace-smp pty.legacy_count=8 i8042.noaux");

  private static final List<String> FUZZING_OPTIONS =
      List.of(
          // A crash stops the guest. It resets only later, as QEMU cannot restore it after that.
          "oops=panic panic=5",
          // Each line says where it is from, so that no program can pass for the kernel.
          "console_msg_format=syslog",
          // A suite may warn on purpose. Those of the patch get a boot of their own.
          "kunit.enable=0",
          // Hangs are reported before the host gives up on a silent guest.
          "sysctl.kernel.hung_task_timeout_secs=45 sysctl.kernel.hung_task_check_interval_secs=5",
          "sysctl.kernel.hung_task_panic=1 rcupdate.rcu_cpu_stall_timeout=60 watchdog_thresh=30");

  private static final List<String> DEBUGGING_OPTIONS =
      List.of(
          // The shell outlives a report where it can, and a kernel that panics stays for gdb.
          "panic=0 kasan_multi_shot",
          // A pause in gdb is no hang.
          "nowatchdog rcupdate.rcu_cpu_stall_suppress=1 workqueue.watchdog_thresh=0",
          "sysctl.kernel.hung_task_timeout_secs=0");

  /**
   * The options that shape the guest. A saved state fits only a VM with the same ones.
   *
   * @param spareTcpPort for the user's {@code {{TCP_PORT}}}
   */
  List<String> machine(int index, int spareTcpPort) {
    List<String> options = new ArrayList<>(FUZZING_OPTIONS);
    if (panicOnWarning) {
      options.add("panic_on_warn=1");
    }
    List<String> own = ownArguments(index, spareTcpPort);
    // QEMU outlives the guest's reset, so that it can be told from the death of QEMU.
    return machine(
        config.disk().isEmpty() ? QemuDevices.savable(own) : own,
        words("-no-shutdown -chardev stdio,id=console,signal=off -serial chardev:console"),
        kernelOptions(options));
  }

  /** A guest on the terminal, which it shares with QEMU's monitor so that Ctrl-A x can end it. */
  List<String> interactive(int spareTcpPort, Path initramfs, String init, Path gdbSocket) {
    List<String> console =
        new ArrayList<>(
            words(
                "-chardev stdio,id=console,mux=on,signal=off -serial chardev:console -mon console"));
    console.addAll(List.of("-initrd", initramfs.toString(), "-gdb", "chardev:gdb", "-chardev"));
    console.add("socket,id=gdb,server=on,wait=off,path=" + gdbSocket);
    return machine(
        ownArguments(0, spareTcpPort), console, kernelOptions(DEBUGGING_OPTIONS) + " " + init);
  }

  /** A guest that prints all of its log, outlives the kernel's reports, and ends when it resets. */
  List<String> forTests(int spareTcpPort, Path initramfs, String lastOptions) {
    return machine(
        ownArguments(0, spareTcpPort),
        List.of("-serial", "stdio", "-initrd", initramfs.toString()),
        kernelOptions(List.of("loglevel=7 panic=-1 kasan_multi_shot")) + " " + lastOptions);
  }

  private List<String> machine(List<String> own, List<String> console, String kernelOptions) {
    List<String> line = new ArrayList<>(List.of(binary.toString()));
    line.addAll(words("-nodefaults -display none -no-reboot"));
    line.addAll(words("-m " + config.memoryMib() + " -smp " + config.cpus()));
    if (requestedAccelerator(own).isEmpty()) {
      line.addAll(List.of("-accel", accelerator.option()));
    }
    if (!own.contains("-cpu")) {
      line.addAll(List.of("-cpu", accelerator.cpu()));
    }
    if (config.disk().isEmpty() && !own.contains("-machine") && !own.contains("-M")) {
      line.addAll(LEAN_MACHINE);
    }
    line.addAll(console);
    for (Path flash : config.firmware()) {
      line.addAll(List.of("-drive", "if=pflash,format=raw,readonly=on,file=" + escape(flash)));
    }
    kernel.ifPresent(
        image -> line.addAll(List.of("-kernel", image.toString(), "-append", kernelOptions)));
    line.addAll(own);
    return line;
  }

  /** The guest's CPU model: the user's own, or else the accelerator's. */
  String cpu() {
    List<String> own = ownArguments(0, 0);
    int option = own.lastIndexOf("-cpu");
    return option >= 0 && option + 1 < own.size() ? own.get(option + 1) : accelerator.cpu();
  }

  QemuCommand with(Accelerator other) {
    return new QemuCommand(binary, config, kernel, other, panicOnWarning);
  }

  /** Options for a guest whose init is the agent. It has no network device at all. */
  static List<String> agentGuest(Path initramfs, Path agentSocket, Path state) {
    return List.of(
        "-initrd", initramfs.toString(),
        "-device", "virtio-serial-pci,max_ports=2",
        "-chardev", "socket,id=" + AGENT_CHARDEV + ",path=" + agentSocket,
        "-device", "virtserialport,name=" + Agent.PORT_NAME + ",chardev=" + AGENT_CHARDEV,
        "-drive", "if=none,format=qcow2,cache=unsafe,file=" + state);
  }

  /** Options for a guest with a disk. Its network reaches nothing; only ssh comes in. */
  List<String> diskGuest(VmConfig.Disk disk, int sshPort) {
    List<String> line = new ArrayList<>(words("-device virtio-rng-pci"));
    line.addAll(List.of("-device", disk.networkDevice() + ",netdev=net0", "-netdev"));
    line.add("user,id=net0,restrict=on,hostfwd=tcp:127.0.0.1:" + sshPort + "-:22");
    List<String> device = words(disk.device());
    line.add("-" + device.getFirst());
    line.addAll(device.subList(1, device.size()));
    if (line.getLast().endsWith("file=")) {
      line.add(line.removeLast() + escape(disk.image()));
    } else {
      line.add(disk.image().toString());
    }
    if (disk.discardWrites()) {
      line.add("-snapshot");
    }
    config.initrd().ifPresent(initrd -> line.addAll(List.of("-initrd", initrd.toString())));
    return line;
  }

  static List<String> control(Path socket) {
    return List.of("-chardev", "socket,id=qmp,path=" + socket, "-mon", "chardev=qmp,mode=control");
  }

  /** The accelerator that the user's own arguments ask for. */
  static Optional<Accelerator> requestedAccelerator(List<String> arguments) {
    String text = String.join(" ", arguments);
    if (text.contains("-enable-kvm") || text.matches(".*accel[ =]kvm.*")) {
      return Optional.of(Accelerator.KVM);
    }
    return text.matches(".*accel[ =]tcg.*") ? Optional.of(Accelerator.TCG) : Optional.empty();
  }

  private List<String> ownArguments(int index, int spareTcpPort) {
    String text =
        String.join(" ", config.arguments())
            .replace("{{INDEX}}", Integer.toString(index))
            .replace("{{FN%8}}", Integer.toString(index % 8))
            .replace("{{TCP_PORT}}", Integer.toString(spareTcpPort));
    if (accelerator == Accelerator.TCG) {
      text = text.replaceAll("-?-enable-kvm|-accel kvm\\S*|-cpu host\\S*", "");
      text = text.replace("accel=kvm", "accel=tcg");
    } else {
      text = text.replaceAll("-accel tcg\\S*", "").replace("accel=tcg", "accel=kvm");
      // syzkaller's usual option gives the guest an invariant TSC, which QEMU refuses to save.
      text = text.replaceAll(",migratable=(off|no|false)\\b", "");
    }
    return words(text);
  }

  private String kernelOptions(List<String> ofUse) {
    List<String> options = new ArrayList<>(KERNEL_OPTIONS);
    options.addAll(ofUse);
    // Emulation never turns the TSC back, so a restored guest that went by it would see all the
    // time since its state was saved pass at once, and report a stall.
    options.add(accelerator == Accelerator.TCG ? "tsc=unstable" : "tsc=reliable");
    if (config.disk().isPresent()) {
      // The usual images configure eth0, which systemd would rename.
      options.add("root=/dev/sda net.ifnames=0");
    }
    options.add(config.commandLine());
    return String.join(" ", options).strip();
  }

  private static String escape(Path path) {
    return path.toString().replace(",", ",,");
  }

  private static List<String> words(String text) {
    return Splitter.on(' ').omitEmptyStrings().splitToList(text);
  }
}
