package syzdiff.kernel.vm.ssh;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ByteChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.Vm;
import syzdiff.prog.error.UserException;

/** A machine behind ssh. Its console is the kernel's log, followed over a second connection. */
final class IsolatedVm implements Vm {
  private static final Logger log = LoggerFactory.getLogger(IsolatedVm.class);
  private static final byte[] NO_INPUT = new byte[0];
  private static final String BOOT_ID = "cat /proc/sys/kernel/random/boot_id";

  /** A machine that does not answer at the start is likelier misnamed than rebooting. */
  private static final Duration FIRST_LOGIN_LIMIT = Duration.ofMinutes(1);

  private static final Duration REBOOT_LIMIT = Duration.ofMinutes(10);

  private final VmConfig.Isolated config;
  private final Ssh ssh;
  private volatile @Nullable KernelLog kernelLog;
  private boolean used;

  IsolatedVm(VmConfig.Isolated config, Ssh ssh) {
    this.config = config;
    this.ssh = ssh;
  }

  @Override
  public InputStream boot() throws IOException, InterruptedException {
    stop();
    ssh.awaitLogin(used ? REBOOT_LIMIT : FIRST_LOGIN_LIMIT);
    if (used && config.reboot()) {
      reboot();
    }
    used = true;
    if (config.startupScript().isPresent()) {
      ssh.run("sh -s", Files.readAllBytes(config.startupScript().get()));
    }
    ssh.installAgent(config.directory());
    KernelLog console = new KernelLog(ssh.start(KernelLog.SCRIPT));
    kernelLog = console;
    return console;
  }

  private void reboot() throws IOException, InterruptedException {
    String before = ssh.run(BOOT_ID, NO_INPUT);
    try {
      ssh.run("reboot || echo b > /proc/sysrq-trigger", NO_INPUT);
    } catch (IOException e) {
      log.debug("{} dropped the connection as it went down", ssh.address(), e);
    }
    Stopwatch waited = Stopwatch.createStarted();
    while (!hasBootedSince(before)) {
      if (waited.elapsed().compareTo(REBOOT_LIMIT) > 0) {
        throw new UserException(
            "%s has not rebooted in %d minutes. Check that `reboot` works there, or set vm.target_reboot to false."
                .formatted(ssh.address(), REBOOT_LIMIT.toMinutes()));
      }
      Thread.sleep(Duration.ofSeconds(1));
    }
  }

  private boolean hasBootedSince(String bootId) throws InterruptedException {
    try {
      return !ssh.run(BOOT_ID, NO_INPUT).equals(bootId);
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public Optional<ByteChannel> connect() throws IOException, InterruptedException {
    // The log must be open before the agent shuts /dev/kmsg.
    KernelLog console = requireNonNull(kernelLog);
    console.catchUp();
    ProcessChannel link = ssh.startAgent(config.directory());
    // Without the log, crashes would go unseen.
    console.whenEnded(link::close);
    return Optional.of(link);
  }

  @Override
  public boolean consoleLags() {
    return true;
  }

  @Override
  public void awaitConsole() throws IOException, InterruptedException {
    requireNonNull(kernelLog).catchUp();
  }

  @Override
  public boolean reallyBoots() {
    return config.reboot();
  }

  /** From here a dead network looks like a dead kernel, which is by far the likelier. */
  @Override
  public Health health() {
    return Health.RUNNING;
  }

  @Override
  public void stop() {
    KernelLog console = kernelLog;
    if (console != null) {
      console.close();
    }
  }
}
