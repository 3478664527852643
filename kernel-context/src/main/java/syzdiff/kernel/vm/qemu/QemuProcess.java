package syzdiff.kernel.vm.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.vm.CpuTime;
import syzdiff.kernel.vm.Scratch;
import syzdiff.kernel.vm.Tether;
import syzdiff.kernel.vm.Vm;

/** One running QEMU, and the things that its control socket can do. */
final class QemuProcess {
  private static final Logger log = LoggerFactory.getLogger(QemuProcess.class);
  private static final String STATE_TAG = "ready";

  /** A QEMU that does not answer a trivial command for this long is frozen, not just starved. */
  private static final Duration ANSWER_LIMIT = Duration.ofSeconds(15);

  private static final Duration STATE_LIMIT = Duration.ofMinutes(2);

  private final Process process;
  private final Qmp qmp;

  /** A guest with a disk is saved on one thread while another watches it, and would see it stop. */
  private final ReentrantLock stopping = new ReentrantLock();

  private QemuProcess(Process process, Qmp qmp) {
    this.process = process;
    this.qmp = qmp;
  }

  /** Something to do while the guest is stopped. */
  interface Step {
    void run() throws IOException, InterruptedException;
  }

  /**
   * Starts QEMU. When this returns, it has opened all of its files. A saved state starts stopped.
   */
  static QemuProcess start(List<String> command, Scratch scratch, boolean fromSavedState)
      throws IOException, InterruptedException {
    List<String> line = new ArrayList<>(command);
    line.addAll(QemuCommand.control(scratch.resolve("qmp")));
    if (fromSavedState) {
      line.addAll(List.of("-S", "-loadvm", STATE_TAG));
    }
    log.trace("starting {}", String.join(" ", line));
    try (Listener control = new Listener(scratch.resolve("qmp"))) {
      ProcessBuilder builder = new ProcessBuilder(line).redirectErrorStream(true);
      // A third of an emulated guest's time goes into QEMU's table of translated code, which is in
      // its heap. This asks glibc for transparent huge pages there.
      builder.environment().putIfAbsent("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
      Process process = Tether.start(builder);
      try {
        Qmp qmp = new Qmp(control.accept(process));
        qmp.execute("qmp_capabilities", Map.of(), STATE_LIMIT);
        return new QemuProcess(process, qmp);
      } catch (IOException e) {
        Tether.kill(process);
        String output = new String(process.getInputStream().readNBytes(4096), UTF_8).strip();
        throw new IOException(
            "QEMU did not start: " + (output.isEmpty() ? e.getMessage() : output), e);
      } catch (InterruptedException e) {
        Tether.kill(process);
        throw e;
      }
    }
  }

  /** The guest's serial port, mixed with QEMU's own complaints. */
  InputStream console() {
    return process.getInputStream();
  }

  SocketChannel accept(Listener listener) throws IOException, InterruptedException {
    return listener.accept(process);
  }

  /** Saves the guest, which goes on running. Returns false if QEMU cannot save this one. */
  boolean save() throws IOException, InterruptedException {
    try {
      whileStopped(this::saveStopped);
      return true;
    } catch (Qmp.Refusal e) {
      log.warn("cannot save the VM's state, so each crash will cost a boot: {}", e.getMessage());
      return false;
    }
  }

  private void saveStopped() throws IOException, InterruptedException {
    qmp.human("savevm " + STATE_TAG, STATE_LIMIT);
    // Stopping flushes the state's file, so that it can be copied.
    execute("stop");
  }

  /** Stops the guest, and lets it go on when the outermost such step is done. */
  void whileStopped(Step step) throws IOException, InterruptedException {
    stopping.lockInterruptibly();
    try {
      execute("stop");
      try {
        step.run();
      } finally {
        if (stopping.getHoldCount() == 1) {
          execute("cont");
        }
      }
    } finally {
      stopping.unlock();
    }
  }

  void monitor(List<String> commands) throws IOException, InterruptedException {
    for (String command : commands) {
      qmp.human(command, ANSWER_LIMIT);
    }
  }

  QemuMemory memory() throws IOException, InterruptedException {
    return new QemuMemory(
        process.pid(), qmp.human("gpa2hva " + QemuMemory.KNOWN_ADDRESS, ANSWER_LIMIT));
  }

  QemuRam ram() throws IOException, InterruptedException {
    long size = execute("query-memory-size-summary").path("base-memory").asLong();
    long start = hostAddress(QemuMemory.KNOWN_ADDRESS) - QemuMemory.KNOWN_ADDRESS;
    long lowSize;
    try {
      lowSize = hostAddress(QemuRam.HIGH) - start;
    } catch (IOException noHighMemory) {
      lowSize = size;
    }
    return new QemuRam(process.pid(), start, lowSize, size);
  }

  private long hostAddress(long physical) throws IOException, InterruptedException {
    return QemuMemory.hostAddress(qmp.human("gpa2hva " + physical, ANSWER_LIMIT));
  }

  /**
   * Gives the agent's port a new socket, so that no byte of an earlier life can reach either end.
   * QEMU allows this only while the guest runs.
   */
  SocketChannel replaceAgentSocket() throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch();
        Listener listener = new Listener(scratch.resolve("agent"))) {
      var address = Map.of("type", "unix", "data", Map.of("path", "" + scratch.resolve("agent")));
      var backend = Map.of("type", "socket", "data", Map.of("addr", address, "server", false));
      qmp.execute(
          "chardev-change",
          Map.of("id", QemuCommand.AGENT_CHARDEV, "backend", backend),
          ANSWER_LIMIT);
      return accept(listener);
    }
  }

  /**
   * Puts a stopped guest into the saved state, and drops what it printed before, and QEMU's
   * translations of its code. QEMU refuses this once the guest has reset itself or powered off.
   */
  void load() throws IOException, InterruptedException {
    while (console().available() > 0) {
      console().readNBytes(console().available());
    }
    reload();
  }

  /** The same, for a guest that was saved just now, whose output must stay. */
  void reload() throws IOException, InterruptedException {
    qmp.human("loadvm " + STATE_TAG, STATE_LIMIT);
  }

  Vm.Health health() throws InterruptedException {
    stopping.lockInterruptibly();
    try {
      return switch (execute("query-status").path("status").asText()) {
        case "running" -> Vm.Health.RUNNING;
        case "shutdown", "guest-panicked", "suspended" -> Vm.Health.HALTED;
        default -> Vm.Health.BROKEN;
      };
    } catch (IOException e) {
      kill();
      return Vm.Health.BROKEN;
    } finally {
      stopping.unlock();
    }
  }

  CpuTime cpuTime() {
    return CpuTime.of(process);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void kill() {
    Tether.kill(process);
    try {
      qmp.close();
    } catch (IOException e) {
      log.debug("cannot close QEMU's control socket", e);
    }
  }

  private JsonNode execute(String command) throws IOException, InterruptedException {
    return qmp.execute(command, Map.of(), ANSWER_LIMIT);
  }
}
