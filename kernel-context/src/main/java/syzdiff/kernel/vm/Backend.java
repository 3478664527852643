package syzdiff.kernel.vm;

import java.io.IOException;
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

  /** Notes that a kernel has booted here, so that this way of running VMs is known to work. */
  @Internal
  default void booted() throws IOException, InterruptedException {}

  /** A slower way to run the same VMs, if this one may be why the first boot failed. */
  @Internal
  default Optional<Backend> fallback(String failure) throws IOException {
    return Optional.empty();
  }

  /**
   * Notes that the kernel has booted on the fallback. Returns false if another kernel has booted
   * here in the meantime, which puts the blame on the kernel.
   */
  @Internal
  default boolean takeBlame(String failure) throws IOException, InterruptedException {
    return true;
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
