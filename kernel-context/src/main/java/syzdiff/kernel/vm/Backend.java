package syzdiff.kernel.vm;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** The VMs of one config. */
public interface Backend {
  /** Makes the handle of one VM, without starting anything. */
  Vm create(int index);

  /** What a VM is called, in messages and by its runner. */
  default String nameOf(String kernel, int index) {
    return kernel + "-" + index;
  }

  /** How many times slower than hardware the guests are; time limits scale with it. */
  default int slowdown() {
    return 1;
  }

  /** "kvm" or "tcg"; empty if someone else runs the VMs. */
  @Internal
  default String accelerator() {
    return "";
  }

  /** Whether its VMs can edit their kernel's text, and gain by it. */
  @Internal
  default boolean trims() {
    return false;
  }

  /** Where to keep facts about the guest that hold for as long as its saved state does. */
  default Optional<Path> factsFile() {
    return Optional.empty();
  }

  /** How long a booting guest may show no sign of life. With signs, it gets several times that. */
  default Duration bootLimit() {
    return Duration.ofMinutes(10);
  }
}
