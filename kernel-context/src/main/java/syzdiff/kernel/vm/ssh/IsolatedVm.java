package syzdiff.kernel.vm.ssh;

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
import syzdiff.kernel.vm.Tether;
import syzdiff.kernel.vm.Vm;

/** A machine behind ssh. Its console is the kernel's log, followed over a second connection. */
final class IsolatedVm implements Vm {
  private static final Logger log = LoggerFactory.getLogger(IsolatedVm.class);
  private static final byte[] NO_INPUT = new byte[0];
  private static final String BOOT_ID = "cat /proc/sys/kernel/random/boot_id";

  private final VmConfig.Isolated config;
  private final Ssh ssh;
  private volatile @Nullable Process kernelLog;
  private boolean used;

  IsolatedVm(VmConfig.Isolated config, Ssh ssh) {
    this.config = config;
    this.ssh = ssh;
  }

  @Override
  public InputStream boot() throws IOException, InterruptedException {
    stop();
    ssh.awaitLogin();
    if (used && config.reboot()) {
      reboot();
    }
    used = true;
    if (config.startupScript().isPresent()) {
      ssh.run("sh -s", Files.readAllBytes(config.startupScript().get()));
    }
    ssh.installAgent(config.directory());
    // Reports of an earlier life are still in the log, and must not count again.
    ssh.run("dmesg -C", NO_INPUT);
    Process follower = ssh.start("dmesg -w");
    kernelLog = follower;
    return follower.getInputStream();
  }

  private void reboot() throws IOException, InterruptedException {
    String before = ssh.run(BOOT_ID, NO_INPUT);
    try {
      ssh.run("reboot || echo b > /proc/sysrq-trigger", NO_INPUT);
    } catch (IOException e) {
      log.debug("{} dropped the connection as it went down", ssh.address(), e);
    }
    while (!hasBootedSince(before)) {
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
  public Optional<ByteChannel> connect() throws IOException {
    return Optional.of(ssh.startAgent(config.directory()));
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
    Process follower = kernelLog;
    if (follower != null) {
      Tether.kill(follower);
    }
  }
}
