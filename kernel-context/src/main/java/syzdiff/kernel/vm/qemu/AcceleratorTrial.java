package syzdiff.kernel.vm.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.cache.CacheLock;
import syzdiff.kernel.vm.Tether;

/**
 * Finds out whether KVM works. Inside another VM, {@code /dev/kvm} may exist and QEMU may accept
 * it, and yet no guest runs. So the kernel is started both ways at once: KVM that works always
 * prints first. Kernels that start together wait for one trial, and all go by its answer.
 *
 * @param device {@code /dev/kvm}
 * @param cpu the model that the guests will have under KVM
 * @param memory a file whose name stands for this QEMU, this model and this boot of the host
 */
record AcceleratorTrial(Path device, Path qemu, String cpu, Path memory) {
  private static final Logger log = LoggerFactory.getLogger(AcceleratorTrial.class);
  private static final Duration LIMIT = Duration.ofSeconds(30);

  /** How long KVM gets after emulation has printed, in case the host's scheduler was unfair. */
  private static final Duration GRACE = Duration.ofMillis(500);

  private static final int MAX_COMPLAINT_BYTES = 300;

  /** What is known of KVM. */
  enum State {
    /** It has started a kernel. */
    STARTS,
    /** A kernel has booted all the way, so one that does not is itself at fault. */
    BOOTS,
    FAILS
  }

  /**
   * @param why KVM fails, if it does
   */
  record Answer(State state, String why) {}

  /** Gives the remembered answer, or holds the trial and remembers its answer. */
  Answer answer(Path kernel) throws IOException, InterruptedException {
    Optional<String> unusable = whyDeviceIsUnusable();
    if (unusable.isPresent()) {
      return new Answer(State.FAILS, unusable.get());
    }
    Optional<Answer> known = recall();
    if (known.isPresent()) {
      return known.get();
    }
    if (!Files.exists(kernel)) {
      return new Answer(State.STARTS, "");
    }
    try (Closeable unused = lock()) {
      known = recall();
      if (known.isEmpty()) {
        known = race(kernel);
        known.ifPresent(this::remember);
      }
      return known.orElse(new Answer(State.FAILS, "the kernel printed nothing in a trial boot"));
    }
  }

  Optional<String> whyDeviceIsUnusable() {
    if (!Files.exists(device)) {
      return Optional.of("there is no " + device);
    }
    return Files.isWritable(device)
        ? Optional.empty()
        : Optional.of(device + " is not writable (join the kvm group)");
  }

  /** Notes what a real boot has shown, and returns whether that is now the answer. */
  boolean learn(Answer answer) throws IOException, InterruptedException {
    if (isProven()) {
      return answer.state() == State.BOOTS;
    }
    try (Closeable unused = lock()) {
      if (isProven()) {
        return answer.state() == State.BOOTS;
      }
      remember(answer);
      return true;
    }
  }

  boolean isProven() {
    return recall().filter(known -> known.state() == State.BOOTS).isPresent();
  }

  /** A cache that cannot be written costs only a trial for each kernel. */
  private Closeable lock() throws InterruptedException {
    try {
      Files.createDirectories(memory.getParent());
      return CacheLock.acquire(Path.of(memory + ".lock"), () -> {})::close;
    } catch (IOException e) {
      log.debug("cannot lock {}", memory, e);
      return () -> {};
    }
  }

  private Optional<Answer> race(Path kernel) throws IOException, InterruptedException {
    List<Process> started = new ArrayList<>();
    try {
      Process kvm = start(kernel, Accelerator.KVM, cpu, started);
      Process tcg = start(kernel, Accelerator.TCG, Accelerator.TCG.cpu(), started);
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
      return Optional.of(
          printed(kvm) ? new Answer(State.STARTS, "") : new Answer(State.FAILS, complaint(kvm)));
    } finally {
      started.forEach(Tether::kill);
    }
  }

  private static String complaint(Process kvm) throws IOException {
    InputStream errors = kvm.getErrorStream();
    String said =
        new String(errors.readNBytes(Math.min(errors.available(), MAX_COMPLAINT_BYTES)), UTF_8);
    return said.isBlank()
        ? "KVM did not run the kernel in a trial boot"
        : "QEMU said in a trial of KVM: " + CharMatcher.whitespace().trimAndCollapseFrom(said, ' ');
  }

  private static boolean printed(Process process) throws IOException {
    return process.getInputStream().available() > 0;
  }

  private Process start(Path kernel, Accelerator how, String model, List<Process> started)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(qemu.toString(), "-kernel", kernel.toString()));
    command.addAll(List.of("-accel", how.option(), "-cpu", model));
    command.addAll(
        List.of("-nodefaults -display none -no-reboot -m 1024 -serial stdio".split(" ")));
    command.addAll(List.of("-append", "console=ttyS0 panic=-1"));
    Process process = Tether.start(new ProcessBuilder(command));
    started.add(process);
    return process;
  }

  private Optional<Answer> recall() {
    try {
      List<String> parts = Splitter.on('\n').limit(2).splitToList(Files.readString(memory));
      return parts.size() < 2
          ? Optional.empty()
          : Optional.of(new Answer(State.valueOf(parts.getFirst()), parts.getLast()));
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private void remember(Answer answer) {
    try {
      Files.writeString(memory, answer.state() + "\n" + answer.why());
    } catch (IOException e) {
      log.debug("cannot remember the accelerator in {}", memory, e);
    }
  }
}
