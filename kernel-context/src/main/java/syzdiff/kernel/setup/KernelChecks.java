package syzdiff.kernel.setup;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.kernel.config.BuildOptions;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.support.Detectors;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.prog.error.UserException;

/** Checks one kernel's build: its files, its options and its instrumentation. */
final class KernelChecks {
  /** What a kernel needs to run the agent as its init, and to be heard. */
  private static final List<String> FOR_THE_AGENT =
      List.of(
          "BLK_DEV_INITRD BINFMT_ELF DEVTMPFS PROC_FS SYSFS PCI VIRTIO_PCI VIRTIO_CONSOLE SERIAL_8250_CONSOLE PRINTK"
              .split(" "));

  private final KernelConfig config;
  private final BuildOptions options;
  private final List<Diagnosis> found = new ArrayList<>();

  KernelChecks(KernelConfig config) {
    this.config = config;
    this.options = BuildOptions.read(config.kernelObj());
  }

  List<Diagnosis> run(boolean thorough) {
    try {
      KernelBinary binary = KernelBinary.open(config.vmlinux());
      found.add(Diagnosis.ok(config.vmlinux() + ": " + binary.banner().orElse("no banner")));
      if (config.environment().cover()) {
        coverage(binary, thorough || !options.known());
      }
      if (config.vm() instanceof VmConfig.Qemu qemu) {
        qemu.bootImage(config.kernelObj()).ifPresent(image -> bootImage(image, binary));
        if (qemu.disk().isEmpty()) {
          require(FOR_THE_AGENT, "to boot with no disk image", "give image and sshkey");
        }
      }
      if (thorough && Detectors.hasMemcpyBlindSpot(options, () -> binary)) {
        warn(
            "KASAN does not check memcpy, memmove or memset. Build with gcc 13 or clang 15, or newer.");
      }
    } catch (UserException e) {
      found.add(Diagnosis.problem(requireNonNull(e.getMessage())));
    }
    if (thorough) {
      advise();
    }
    return found;
  }

  private void coverage(KernelBinary binary, boolean search) {
    String blind = "set \"cover\": false to fuzz blind";
    if (!require(List.of("KCOV", "DEBUG_FS"), "for coverage", blind)) {
      return;
    }
    if (options.lacks("DEBUG_INFO")) {
      problem(
          "%s has no debug information, which maps coverage to lines. Build it with CONFIG_DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT=y, or %s.",
          config.vmlinux(), blind);
    } else if (search) {
      binary.requireKcov();
      binary.requireDebugInfo();
      found.add(Diagnosis.ok(binary.pointCount() + " coverage points, with debug information"));
    }
  }

  private void bootImage(Path image, KernelBinary binary) {
    try {
      Optional<BootImage> read = BootImage.read(image);
      if (read.isEmpty()) {
        if (!Files.isSameFile(image, config.vmlinux())) {
          problem(
              "%s is not a bzImage. Set vm.kernel to arch/x86/boot/bzImage of the build.", image);
        }
        return;
      }
      Optional<String> damage = read.get().damage();
      if (damage.isPresent()) {
        problem("%s is damaged: %s. Build or copy it again.", image, damage.get());
      } else if (binary.banner().filter(banner -> !read.get().matches(banner)).isPresent()) {
        problem(
            "%s (%s) is not from the same build as %s. Run `make bzImage` there, or correct vm.kernel.",
            image, read.get().version(), config.vmlinux());
      }
    } catch (NoSuchFileException e) {
      problem("%s does not exist. Run `make bzImage` in kernel_obj, or set vm.kernel.", image);
    } catch (IOException e) {
      problem("cannot read %s: %s", image, e);
    }
  }

  private boolean require(List<String> needed, String purpose, String alternative) {
    List<String> lacking =
        needed.stream().filter(options::lacks).map(name -> "CONFIG_" + name + "=y").toList();
    if (!lacking.isEmpty()) {
      problem(
          "the kernel in %s lacks what it needs %s. Build it with %s, or %s.",
          config.kernelObj(), purpose, String.join(" ", lacking), alternative);
    }
    return lacking.isEmpty();
  }

  /** What does not stop a job. Each verdict names the missing detectors anyway. */
  private void advise() {
    if (!options.known()) {
      warn("kernel_obj has no .config, so the kernel's options are not checked. Copy it there.");
    }
    if (options.lacks("KASAN") && options.lacks("KMSAN") && options.lacks("KCSAN")) {
      warn("the kernel has no sanitizer, so most memory bugs go unseen. Set CONFIG_KASAN=y.");
    }
    if (options.has("KCOV") && options.lacks("KCOV_ENABLE_COMPARISONS")) {
      warn("magic numbers are hard to guess. Set CONFIG_KCOV_ENABLE_COMPARISONS=y.");
    }
    if (options.lacks("KALLSYMS")) {
      warn("reports will name no functions. Set CONFIG_KALLSYMS=y.");
    }
    if (!Files.exists(config.kernelSrc().resolve("Kbuild"))) {
      warn(config.kernelSrc() + " is not a kernel source tree. Set kernel_src.");
    }
  }

  private void warn(String text) {
    found.add(Diagnosis.warning(text));
  }

  @FormatMethod
  private void problem(String format, Object... arguments) {
    found.add(Diagnosis.problem(String.format(format, arguments)));
  }
}
