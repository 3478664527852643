package syzdiff.kernel.vm.qemu;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.ByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.CpuTime;
import syzdiff.kernel.vm.Scratch;
import syzdiff.kernel.vm.Vm;
import syzdiff.kernel.vm.ssh.Ssh;

/**
 * A QEMU guest that boots a disk image and is reached over ssh. No connection survives a restore,
 * so the state is saved with the agent installed but not yet started.
 */
final class DiskVm implements Vm {
  private static final Logger log = LoggerFactory.getLogger(DiskVm.class);
  private static final String AGENT_DIRECTORY = "/tmp/syz-diff";

  private final List<String> machine;
  private final QemuCommand command;
  private final VmConfig.Disk disk;
  private volatile @Nullable QemuProcess qemu;
  private int sshPort;
  private boolean saved;
  private boolean warned;

  DiskVm(List<String> machine, QemuCommand command, VmConfig.Disk disk) {
    this.machine = machine;
    this.command = command;
    this.disk = disk;
  }

  @Override
  public InputStream boot() throws IOException, InterruptedException {
    stop();
    saved = false;
    // Someone else may take the port first. Then this boot fails, and the next try picks another.
    sshPort = freePort();
    List<String> line = new ArrayList<>(machine);
    line.addAll(command.diskGuest(disk, sshPort));
    try (Scratch scratch = new Scratch()) {
      QemuProcess started = QemuProcess.start(line, scratch, false);
      qemu = started;
      return started.console();
    }
  }

  @Override
  public Optional<InputStream> restore() throws InterruptedException {
    QemuProcess current = qemu;
    if (current != null && saved && current.isAlive()) {
      try {
        current.load();
        return Optional.of(current.console());
      } catch (IOException e) {
        log.debug("cannot restore the VM, so it boots again: {}", e.getMessage());
      }
    }
    return Optional.empty();
  }

  @Override
  public Optional<ByteChannel> connect() throws IOException, InterruptedException {
    Ssh ssh = new Ssh(HostAndPort.fromParts("127.0.0.1", sshPort), disk.login(), false);
    if (!saved) {
      ssh.awaitLogin();
      ssh.installAgent(AGENT_DIRECTORY);
      // A state would be written into the user's image, if writes were not discarded.
      saved = disk.discardWrites() && survivesRestores(ssh) && requireNonNull(qemu).save();
    }
    return Optional.of(ssh.startAgent(AGENT_DIRECTORY));
  }

  /**
   * Emulation does not turn the TSC back, so a restored kernel that trusts it reports stalls that
   * never were. A kernel inside the image gets none of our options.
   */
  private boolean survivesRestores(Ssh ssh) throws IOException, InterruptedException {
    if (command.accelerator() != Accelerator.TCG
        || command.kernel().isPresent()
        || ssh.run("cat /proc/cmdline", new byte[0]).contains("tsc=unstable")) {
      return true;
    }
    if (!warned) {
      warned = true;
      log.warn(
          "each clean state will cost a boot. To restore saved states under emulation, add tsc=unstable to the kernel's command line in {}, or set vm.kernel.",
          disk.image());
    }
    return false;
  }

  @Override
  public boolean restoresQuickly() {
    return saved;
  }

  @Override
  public Health health() throws InterruptedException {
    QemuProcess current = qemu;
    return current == null ? Health.BROKEN : current.health();
  }

  @Override
  public CpuTime cpuTime() {
    QemuProcess current = qemu;
    return current == null ? CpuTime.UNKNOWN : current.cpuTime();
  }

  @Override
  public void stop() {
    QemuProcess current = qemu;
    if (current != null) {
      current.kill();
    }
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
