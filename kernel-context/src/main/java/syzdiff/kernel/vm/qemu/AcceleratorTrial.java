package syzdiff.kernel.vm.qemu;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.vm.Tether;

/**
 * Chooses the accelerator. Inside another VM, {@code /dev/kvm} may exist and QEMU may accept it,
 * and yet no guest runs. So the kernel is started both ways at once: KVM that works always prints
 * first.
 */
final class AcceleratorTrial {
  private static final Logger log = LoggerFactory.getLogger(AcceleratorTrial.class);
  private static final Path KVM_DEVICE = Path.of("/dev/kvm");
  private static final Duration LIMIT = Duration.ofSeconds(30);

  /** How long KVM gets after emulation has printed, in case the host's scheduler was unfair. */
  private static final Duration GRACE = Duration.ofMillis(500);

  private AcceleratorTrial() {}

  /**
   * Gives the remembered answer, or holds the trial and remembers its answer.
   *
   * @param memory a file whose name stands for this QEMU and this boot of the host
   */
  static Accelerator choose(Path qemu, Path kernel, Path memory)
      throws IOException, InterruptedException {
    if (!Files.isWritable(KVM_DEVICE)) {
      return Accelerator.TCG;
    }
    Optional<Accelerator> known = recall(memory);
    if (known.isPresent()) {
      return known.get();
    }
    if (!Files.exists(kernel)) {
      return Accelerator.KVM;
    }
    Optional<Accelerator> winner = race(qemu, kernel);
    winner.ifPresent(accelerator -> remember(memory, accelerator));
    return winner.orElse(Accelerator.TCG);
  }

  /** Why emulation is used, and what would avoid it. */
  static String whyNoKvm() {
    if (!Files.exists(KVM_DEVICE)) {
      return "there is no /dev/kvm";
    }
    return Files.isWritable(KVM_DEVICE)
        ? "KVM did not run the kernel in a trial boot (it is tried again once the host has rebooted)"
        : "/dev/kvm is not writable (join the kvm group)";
  }

  private static Optional<Accelerator> race(Path qemu, Path kernel)
      throws IOException, InterruptedException {
    List<Process> started = new ArrayList<>();
    try {
      Process kvm = start(qemu, kernel, Accelerator.KVM, started);
      Process tcg = start(qemu, kernel, Accelerator.TCG, started);
      Stopwatch waited = Stopwatch.createStarted();
      while (!printed(kvm) && !printed(tcg)) {
        if (waited.elapsed().compareTo(LIMIT) > 0 || !(kvm.isAlive() || tcg.isAlive())) {
          return Optional.empty();
        }
        Thread.sleep(10);
      }
      Tether.kill(tcg);
      if (!printed(kvm)) {
        Thread.sleep(GRACE);
      }
      return Optional.of(printed(kvm) ? Accelerator.KVM : Accelerator.TCG);
    } finally {
      started.forEach(Tether::kill);
    }
  }

  private static boolean printed(Process process) throws IOException {
    return process.getInputStream().available() > 0;
  }

  private static Process start(Path qemu, Path kernel, Accelerator how, List<Process> started)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(qemu.toString(), "-kernel", kernel.toString()));
    command.addAll(List.of("-accel", how.option(), "-cpu", how.cpu()));
    command.addAll(
        List.of("-nodefaults -display none -no-reboot -m 1024 -serial stdio".split(" ")));
    command.addAll(List.of("-append", "console=ttyS0 panic=-1"));
    Process process =
        Tether.start(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD));
    started.add(process);
    return process;
  }

  private static Optional<Accelerator> recall(Path memory) {
    try {
      return Optional.of(Accelerator.valueOf(Files.readString(memory)));
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static void remember(Path memory, Accelerator accelerator) {
    try {
      Files.createDirectories(memory.getParent());
      Files.writeString(memory, accelerator.name());
    } catch (IOException e) {
      log.debug("cannot remember the accelerator in {}", memory, e);
    }
  }
}
