package syzdiff.app.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import syzdiff.kernel.config.Acceleration;
import syzdiff.kernel.config.KernelConfig;

/** {@code -accel}, for every command that boots a kernel. */
final class AccelOption {
  @Option(
      names = "-accel",
      paramLabel = "NAME",
      description = "kvm, tcg (software emulation) or auto, which takes KVM where it works.")
  @Nullable Acceleration choice;

  KernelConfig applyTo(KernelConfig config) {
    return choice == null ? config : config.with(choice);
  }
}
