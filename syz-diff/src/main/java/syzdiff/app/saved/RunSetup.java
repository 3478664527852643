package syzdiff.app.saved;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.text.UserFiles;
import syzdiff.executor.guest.Sandbox;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.repro.finding.Side;

/**
 * What a run's reproducers depend on, beside the kernel's code. It is kept under {@code kernels/}
 * in the workdir, with a copy of each kernel's {@code .config}.
 *
 * @param descriptions the folders that the user added, from the config and the command line alike
 * @param cpus of each of the patched kernel's VMs; 0 if syz-diff did not start them
 */
@Internal
public record RunSetup(
    @Nullable String syzkaller,
    DescriptionSet.Mode mode,
    List<String> descriptions,
    int cpus,
    Sandbox sandbox,
    String cmdline) {
  private static final String FILE = "kernels/setup.json";

  public static RunSetup of(DescriptionSet descriptions, KernelConfig patched) {
    Path syzkaller = descriptions.syzkaller();
    return new RunSetup(
        syzkaller == null ? null : absolute(syzkaller),
        descriptions.mode(),
        descriptions.extraDirectories().stream().map(RunSetup::absolute).toList(),
        patched.vm() instanceof VmConfig.Qemu qemu ? qemu.cpus() : 0,
        patched.environment().sandbox(),
        patched.vm() instanceof VmConfig.Qemu qemu ? qemu.commandLine() : "");
  }

  private static String absolute(Path path) {
    return path.toAbsolutePath().normalize().toString();
  }

  public void save(Path workdir) throws IOException {
    AtomicFiles.write(workdir.resolve(FILE), ResultFiles.json(this));
  }

  /** Empty for a workdir of a version that kept none. */
  static Optional<RunSetup> read(Path workdir) {
    Path file = workdir.resolve(FILE);
    try {
      return Files.exists(file)
          ? Optional.of(
              new JsonMapper()
                  .readerFor(RunSetup.class)
                  .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                  .with(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                  .readValue(file.toFile()))
          : Optional.empty();
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  /** Keeps the names of the modules that a kernel's guests load. */
  public static void saveModules(Path workdir, Side side, KernelConfig config) throws IOException {
    List<String> names = LinkedModules.beside(config.vmlinux()).names();
    if (names.isEmpty()) {
      Files.deleteIfExists(modulesFile(workdir, side));
    } else {
      AtomicFiles.write(modulesFile(workdir, side), String.join("\n", names) + "\n");
    }
  }

  static List<String> modules(Path workdir, Side side) {
    Path file = modulesFile(workdir, side);
    return Files.exists(file)
        ? UserFiles.readText(file, "the list of modules").lines().toList()
        : List.of();
  }

  private static Path modulesFile(Path workdir, Side side) {
    return workdir.resolve("kernels/" + side.label() + ".modules");
  }

  /** Where the workdir has its copy of a kernel's {@code .config}. */
  public static Path kconfig(Path workdir, Side side) {
    return workdir.resolve("kernels/" + side.label() + ".config");
  }

  /** Replaces that copy, or removes it if the build directory has no {@code .config}. */
  public static void saveKconfig(Path workdir, Side side, Path kernelObj) throws IOException {
    Path original = kernelObj.resolve(".config");
    if (Files.exists(original)) {
      AtomicFiles.write(kconfig(workdir, side), Files.readAllBytes(original));
    } else {
      Files.deleteIfExists(kconfig(workdir, side));
    }
  }
}
