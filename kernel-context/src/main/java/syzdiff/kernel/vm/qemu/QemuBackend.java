package syzdiff.kernel.vm.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.guest.Agent;
import syzdiff.executor.guest.Environment;
import syzdiff.kernel.config.Acceleration;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.Backend;
import syzdiff.kernel.vm.Executables;
import syzdiff.kernel.vm.Scratch;
import syzdiff.kernel.vm.Vm;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.prog.error.UserException;

/** Local QEMU VMs. */
public final class QemuBackend implements Backend {
  private static final Logger log = LoggerFactory.getLogger(QemuBackend.class);
  private static final int EMULATION_SLOWDOWN = 10;

  private static final Path KVM_DEVICE = Path.of("/dev/kvm");

  private final Setting setting;
  private final QemuCommand command;
  private final Optional<StateCache> states;

  /** What the back ends of one config share, whichever accelerator they use. */
  private record Setting(
      String name,
      Environment environment,
      LinkedModules modules,
      Path directory,
      String host,
      boolean cold,
      AcceleratorTrial trial) {}

  private QemuBackend(Setting setting, QemuCommand command) throws IOException {
    this.setting = setting;
    this.command = command;
    this.states =
        command.config().disk().isPresent()
            ? Optional.empty()
            : Optional.of(
                new StateCache(setting.directory(), stateKey(setting, command), setting.cold()));
  }

  /**
   * Chooses the accelerator, which takes a second or two when the answer is not in the cache.
   *
   * @param name of the kernel, for messages
   * @param cold whether to disregard the states that earlier runs left in the cache
   */
  public static QemuBackend open(
      String name, KernelConfig config, VmConfig.Qemu vm, Path cache, boolean cold)
      throws IOException, InterruptedException {
    Scratch.sweep();
    Path binary = Executables.find(vm.binary()).orElseThrow(() -> new UserException(missing(vm)));
    Optional<Path> kernel = vm.bootImage(config.kernelObj());
    Path directory = cache.resolve("vm-states");
    String host = host(binary);
    QemuCommand onKvm =
        new QemuCommand(
            binary, vm, kernel, Accelerator.KVM, config.crashFilters().ignores().isEmpty());
    Path memory =
        directory.resolve(
            "%s-%.8s.accelerator".formatted(host, Hashing.sha256().hashString(onKvm.cpu(), UTF_8)));
    AcceleratorTrial trial = new AcceleratorTrial(KVM_DEVICE, binary, onKvm.cpu(), memory);
    Accelerator accelerator =
        choose(name, vm, trial, kernel.orElse(config.kernelObj().resolve("arch/x86/boot/bzImage")));
    return new QemuBackend(
        new Setting(
            name,
            config.environment(),
            LinkedModules.beside(config.vmlinux()),
            directory,
            host,
            cold,
            trial),
        onKvm.with(accelerator));
  }

  private static Accelerator choose(
      String name, VmConfig.Qemu vm, AcceleratorTrial trial, Path kernel)
      throws IOException, InterruptedException {
    if (vm.acceleration() == Acceleration.KVM) {
      Optional<String> why = trial.whyDeviceIsUnusable();
      if (why.isPresent()) {
        throw new UserException("KVM is asked for, but " + why.get() + ".");
      }
    } else if (vm.acceleration() == Acceleration.TCG
        || QemuCommand.requestedAccelerator(vm.arguments()).orElse(null) == Accelerator.TCG) {
      log.info("{}: using software emulation, as asked", name);
      return Accelerator.TCG;
    } else {
      AcceleratorTrial.Answer answer = trial.answer(kernel);
      if (answer.state() == AcceleratorTrial.State.FAILS) {
        log.info("{}: using software emulation, because {}", name, answer.why());
        return Accelerator.TCG;
      }
    }
    log.info("{}: using KVM", name);
    return Accelerator.KVM;
  }

  QemuCommand command() {
    return command;
  }

  @Override
  public void booted() throws IOException, InterruptedException {
    if (command.accelerator() == Accelerator.KVM) {
      setting.trial().learn(new AcceleratorTrial.Answer(AcceleratorTrial.State.BOOTS, ""));
    }
  }

  @Override
  public Optional<Backend> fallback(String failure) throws IOException {
    if (command.accelerator() != Accelerator.KVM
        || command.config().acceleration() != Acceleration.AUTO
        || setting.trial().isProven()) {
      return Optional.empty();
    }
    log.warn(
        "{}: trying software emulation, because the boot under KVM failed: {}",
        setting.name(),
        failure);
    return Optional.of(new QemuBackend(setting, command.with(Accelerator.TCG)));
  }

  @Override
  public boolean takeBlame(String failure) throws IOException, InterruptedException {
    return setting
        .trial()
        .learn(
            new AcceleratorTrial.Answer(
                AcceleratorTrial.State.FAILS, "a boot under KVM failed: " + failure));
  }

  /** What to tell a user whose QEMU is not there. */
  public static String missing(VmConfig.Qemu vm) {
    return vm.binary()
        + " is not installed. Install QEMU (on Debian: apt install qemu-system-x86), or name it in vm.qemu.";
  }

  @Override
  public Vm create(int index) {
    try {
      boolean wantsPort = command.config().arguments().toString().contains("{{TCP_PORT}}");
      List<String> machine = command.machine(index, wantsPort ? DiskVm.freePort() : 0);
      Optional<VmConfig.Disk> disk = command.config().disk();
      return disk.isPresent()
          ? new DiskVm(machine, command, disk.get())
          : new AgentVm(
              machine,
              QemuDevices.hotplugCommands(command.config().arguments()),
              states.orElseThrow(),
              setting.modules());
    } catch (IOException e) {
      throw new UserException("no TCP port is free for {{TCP_PORT}}: " + e.getMessage());
    }
  }

  @Override
  public int slowdown() {
    return command.accelerator() == Accelerator.TCG ? EMULATION_SLOWDOWN : 1;
  }

  @Override
  public String accelerator() {
    return command.accelerator().name().toLowerCase(Locale.ROOT);
  }

  /** A user's own arguments may keep QEMU from saving a state, or move the guest's memory. */
  @Override
  public boolean trims() {
    return command.accelerator() == Accelerator.TCG
        && states.isPresent()
        && !QemuDevices.without(command.config().arguments())
            .matches(".*-(device|drive|object|numa|virtfs)\\b.*");
  }

  @Override
  public Optional<Path> factsFile() {
    return states.map(StateCache::factsFile);
  }

  /** A kernel with every sanitizer needs minutes under emulation, and a distribution more. */
  @Override
  public Duration bootLimit() {
    boolean small = command.config().memoryMib() <= 512 && command.config().disk().isEmpty();
    return Duration.ofMinutes(small ? 2 : 10);
  }

  /**
   * Stands for this QEMU on this boot of the host. An emulated guest reads the host's cycle
   * counter, so its state does not suit another host.
   */
  private static String host(Path qemu) throws IOException {
    Path bootId = Path.of("/proc/sys/kernel/random/boot_id");
    String identity =
        qemu.toRealPath()
            + " "
            + Files.getLastModifiedTime(qemu)
            + (Files.isReadable(bootId) ? Files.readString(bootId) : "");
    return Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, 16);
  }

  private static String stateKey(Setting setting, QemuCommand command) throws IOException {
    Path kernel = command.kernel().orElseThrow();
    String options = String.join(" ", command.machine(0, 0)).replace(kernel.toString(), "");
    return Hashing.sha256()
        .newHasher()
        .putString(setting.host() + options + setting.environment(), UTF_8)
        .putBytes(Files.readAllBytes(kernel))
        .putBytes(Agent.binary())
        .putBytes(setting.modules().archiveBytes())
        .hash()
        .toString()
        .substring(0, 32);
  }
}
