package syzdiff.kernel.config;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** Where the kernel runs: the config's {@code type} and {@code vm} keys. */
public sealed interface VmConfig {
  int count();

  /** The value of the {@code type} key. */
  String type();

  /** How to log in to a guest. Without a key, ssh uses the user's own identities. */
  record Login(String user, Optional<Path> key) {}

  /**
   * A root file system with an ssh server on it.
   *
   * @param device how QEMU attaches it: {@code hda}, or the start of a {@code -drive} option
   * @param discardWrites whether the image file stays as it is
   */
  record Disk(
      Path image, String device, boolean discardWrites, String networkDevice, Login login) {}

  /**
   * Local QEMU VMs.
   *
   * @param arguments the user's own, if any
   * @param kernel the image to boot, if the config names one
   * @param disk absent when the agent is the guest's init
   * @param firmware flash images: the EFI code, then its variables
   */
  record Qemu(
      int count,
      int cpus,
      int memoryMib,
      String binary,
      List<String> arguments,
      Optional<Path> kernel,
      Optional<Path> initrd,
      String commandLine,
      Optional<Disk> disk,
      List<Path> firmware,
      Acceleration acceleration)
      implements VmConfig {
    public Qemu(
        int count,
        int cpus,
        int memoryMib,
        String binary,
        List<String> arguments,
        Optional<Path> kernel,
        Optional<Path> initrd,
        String commandLine,
        Optional<Disk> disk,
        List<Path> firmware) {
      this(
          count,
          cpus,
          memoryMib,
          binary,
          arguments,
          kernel,
          initrd,
          commandLine,
          disk,
          firmware,
          Acceleration.AUTO);
    }

    /** One such machine with the same kernel, for a guest whose files are all in its initramfs. */
    @Internal
    public Qemu diskless() {
      return new Qemu(
          1,
          cpus,
          memoryMib,
          binary,
          arguments,
          kernel,
          Optional.empty(),
          commandLine,
          Optional.empty(),
          firmware,
          acceleration);
    }

    Qemu with(Acceleration other) {
      return new Qemu(
          count,
          cpus,
          memoryMib,
          binary,
          arguments,
          kernel,
          initrd,
          commandLine,
          disk,
          firmware,
          other);
    }

    @Override
    public String type() {
      return "qemu";
    }

    /** The image that QEMU loads, or none if the disk brings its own kernel. */
    public Optional<Path> bootImage(Path kernelObj) {
      if (kernel.isPresent() || disk.isPresent()) {
        return kernel;
      }
      // QEMU can enter vmlinux directly through PVH, but with KASAN that entry triple-faults.
      return Optional.of(kernelObj.resolve("arch/x86/boot/bzImage"));
    }
  }

  /**
   * Machines that already run the kernel, reached over ssh.
   *
   * @param reboot whether a machine may be rebooted to get a clean state
   */
  record Isolated(
      List<HostAndPort> targets,
      String directory,
      boolean reboot,
      boolean systemSshConfig,
      Optional<Path> startupScript,
      Login login)
      implements VmConfig {

    @Override
    public int count() {
      return targets.size();
    }

    @Override
    public String type() {
      return "isolated";
    }
  }

  /** A certificate chain and its private key, in PEM files. */
  record Tls(Path certificate, Path key) {}

  /**
   * VMs that someone else starts, each of which joins through {@code syz-diff runner}.
   *
   * @param consoles for each VM, the file that its console is written to; or empty
   */
  record External(
      int count,
      HostAndPort address,
      Optional<Tls> tls,
      Optional<Path> tokenFile,
      List<Path> consoles)
      implements VmConfig {

    /** Whether an address is reachable from this machine alone. Never asks a name server. */
    public static boolean isLoopback(HostAndPort address) {
      String host = address.getHost();
      return host.equals("localhost")
          || (InetAddresses.isInetAddress(host)
              && InetAddresses.forString(host).isLoopbackAddress());
    }

    @Override
    public String type() {
      return "none";
    }
  }
}
