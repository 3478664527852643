package syzdiff.kernel.setup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.Executables;
import syzdiff.kernel.vm.Tether;
import syzdiff.kernel.vm.qemu.QemuBackend;

/** Checks the host's side: its programs, and the ssh key. */
final class HostChecks {
  private HostChecks() {}

  static List<Diagnosis> run(KernelConfig config) {
    List<Diagnosis> found = new ArrayList<>();
    switch (config.vm()) {
      case VmConfig.Qemu qemu -> {
        found.add(
            Executables.find(qemu.binary())
                .map(path -> Diagnosis.ok("QEMU is " + path))
                .orElseGet(() -> Diagnosis.problem(QemuBackend.missing(qemu))));
        if (!Tether.available()) {
          found.add(
              Diagnosis.warning(
                  "setsid or setpriv is missing, so VMs can outlive a killed syz-diff. Install util-linux."));
        }
        qemu.disk().ifPresent(disk -> ssh(disk.login(), found));
      }
      case VmConfig.Isolated isolated -> {
        ssh(isolated.login(), found);
        if (!isolated.reboot()) {
          found.add(
              Diagnosis.warning(
                  config.file()
                      + ": a kernel makes most reports only once in a boot, so a crash that it survives may not show again. Set vm.target_reboot."));
        }
      }
      case VmConfig.External external -> {
        if (external.consoles().isEmpty()) {
          found.add(
              Diagnosis.warning(
                  config.file()
                      + ": without vm.consoles, no kernel report is seen. List the VMs' serial logs there."));
        }
      }
    }
    return found;
  }

  private static void ssh(VmConfig.Login login, List<Diagnosis> found) {
    if (Executables.find("ssh").isEmpty()) {
      found.add(Diagnosis.problem("ssh is not installed (on Debian: apt install openssh-client)."));
    }
    login.key().flatMap(HostChecks::keyProblem).map(Diagnosis::problem).ifPresent(found::add);
  }

  private static Optional<String> keyProblem(Path key) {
    try {
      String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(key));
      return mode.endsWith("------")
          ? Optional.empty()
          : Optional.of("ssh refuses a key that others can read. Run: chmod 600 " + key);
    } catch (IOException e) {
      return Optional.of("cannot read the sshkey " + key + ": " + e.getMessage());
    }
  }
}
