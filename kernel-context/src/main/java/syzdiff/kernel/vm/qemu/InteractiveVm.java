package syzdiff.kernel.vm.qemu;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * A guest on the user's terminal, with QEMU's gdb stub. Nothing watches it, so it may be paused.
 */
@Internal
public final class InteractiveVm {
  private static final Logger log = LoggerFactory.getLogger(InteractiveVm.class);

  private final QemuCommand command;

  private InteractiveVm(QemuCommand command) {
    this.command = command;
  }

  /** It has the config's machine and kernel, but never its disk image. */
  public static InteractiveVm of(String name, KernelConfig config, Path cache)
      throws IOException, InterruptedException {
    if (!(config.vm() instanceof VmConfig.Qemu vm)) {
      throw new UserException(
          "debug boots the kernel in QEMU, and %s has type %s."
              .formatted(config.file(), config.vm().type()));
    }
    return new InteractiveVm(QemuBackend.open(name, config, vm.diskless(), cache, false).command());
  }

  /**
   * Runs until the guest resets itself or the user ends QEMU.
   *
   * @param init the kernel's last options, which name its first program
   * @param gdbSocket a Unix socket to make, which keeps other users of the host out
   */
  public void run(Path initramfs, String init, Path gdbSocket)
      throws IOException, InterruptedException {
    List<String> line = command.interactive(DiskVm.freePort(), initramfs, init, gdbSocket);
    log.debug("starting {}", String.join(" ", line));
    Process qemu = Tether.start(new ProcessBuilder(line).inheritIO());
    try {
      if (qemu.waitFor() != 0) {
        throw new UserException("QEMU ended with status " + qemu.exitValue() + ".");
      }
    } finally {
      // On SIGTERM, QEMU puts the terminal back as it was.
      qemu.destroy();
      qemu.onExit().join();
    }
  }
}
