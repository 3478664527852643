package syzdiff.kernel.vm.qemu;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closeables;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ByteChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.guest.Initramfs;
import syzdiff.kernel.heap.PhysicalMemory;
import syzdiff.kernel.hooks.TextEdits;
import syzdiff.kernel.vm.CpuTime;
import syzdiff.kernel.vm.Scratch;
import syzdiff.kernel.vm.Vm;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.prog.error.UserException;

/** A QEMU guest whose init is the agent, reached through a virtio port. */
final class AgentVm implements Vm {
  private static final Logger log = LoggerFactory.getLogger(AgentVm.class);

  private final List<String> machine;

  /** Monitor commands that add devices, with which QEMU can neither save nor load a state. */
  private final List<String> hotplug;

  private final StateCache cache;
  private final LinkedModules modules;
  private volatile @Nullable Running running;
  private volatile @Nullable SocketChannel agent;
  private Saved saved = Saved.NOTHING;
  private @Nullable TextEdits bootEdits;
  private @Nullable TextEdits edits;

  /** What a restore would go back to. */
  private enum Saved {
    NOTHING,
    /** A boot of this VM alone. */
    OWN,
    /** The state in the cache, which all VMs of the back end start from. */
    SHARED
  }

  /** The state's file has no name any more; only QEMU and this channel keep it. */
  private record Running(QemuProcess qemu, TextEditor editor, FileChannel stateFile) {}

  AgentVm(List<String> machine, List<String> hotplug, StateCache cache, LinkedModules modules) {
    this.machine = machine;
    this.hotplug = hotplug;
    this.cache = cache;
    this.modules = modules;
  }

  @Override
  public void trim(TextEdits inBoot, TextEdits afterwards) {
    bootEdits = inBoot;
    edits = afterwards;
  }

  @Override
  public boolean trimmed() {
    Running current = running;
    return current != null && current.editor().edited();
  }

  @Override
  public InputStream boot() throws IOException, InterruptedException {
    return launch(false);
  }

  @Override
  public Optional<InputStream> restore() throws IOException, InterruptedException {
    Running current = running;
    if (current != null
        && saved != Saved.NOTHING
        && hotplug.isEmpty()
        && current.qemu().isAlive()) {
      try {
        agent = current.qemu().replaceAgentSocket();
        current
            .qemu()
            .whileStopped(() -> {
              current.qemu().load();
              current.editor().edit(edits);
            });
        return Optional.of(current.qemu().console());
      } catch (IOException e) {
        log.debug("cannot restore the VM in place, so QEMU starts anew: {}", e.getMessage());
      }
    }
    if (cache.available()) {
      return Optional.of(launch(true));
    }
    return Optional.empty();
  }

  private InputStream launch(boolean fromCache) throws IOException, InterruptedException {
    stop();
    saved = fromCache ? Saved.SHARED : Saved.NOTHING;
    try (Scratch scratch = new Scratch();
        Listener listener = new Listener(scratch.resolve("agent"))) {
      Path state = scratch.resolve("state");
      if (fromCache) {
        cache.copyTo(state);
      } else {
        EmptyQcow2.write(state);
      }
      Initramfs.write(scratch.resolve("initramfs"));
      modules.appendTo(scratch.resolve("initramfs"));
      List<String> command = new ArrayList<>(machine);
      command.addAll(
          QemuCommand.agentGuest(scratch.resolve("initramfs"), scratch.resolve("agent"), state));
      QemuProcess qemu = QemuProcess.start(command, scratch, fromCache);
      TextEditor editor = new TextEditor(qemu);
      running = new Running(qemu, editor, FileChannel.open(state));
      agent = qemu.accept(listener);
      if (fromCache) {
        qemu.whileStopped(() -> editor.edit(edits));
        qemu.monitor(hotplug);
      } else if (bootEdits != null) {
        editor.editOnArrival(bootEdits);
      }
      return qemu.console();
    }
  }

  @Override
  public Optional<ByteChannel> connect() {
    return Optional.of(requireNonNull(agent));
  }

  @Override
  public void save() throws IOException, InterruptedException {
    Running current = requireNonNull(running);
    current
        .qemu()
        .whileStopped(() -> {
          // The state holds the kernel as built, so that it serves any patch and any level of
          // checks.
          boolean bootedTrimmed = current.editor().edited();
          current.editor().undo();
          if (current.qemu().save()) {
            saved =
                !cache.available() && cache.publish(current.stateFile()) ? Saved.SHARED : Saved.OWN;
            if (bootedTrimmed || edits != null) {
              current.qemu().reload();
              current.editor().edit(edits);
            }
          } else if (bootedTrimmed) {
            // QEMU would go on running its translations of the trimmed code.
            throw new UserException(
                "QEMU cannot save this VM's state, which trimming its kernel needs. Pass -no-trim.");
          }
        });
    current.qemu().monitor(hotplug);
  }

  @Override
  public <T> Optional<T> inspect(PhysicalMemory.Inspection<T> inspection)
      throws IOException, InterruptedException {
    QemuProcess qemu = requireNonNull(running).qemu();
    List<T> seen = new ArrayList<>();
    try (QemuRam ram = qemu.ram()) {
      qemu.whileStopped(() -> seen.add(inspection.of(ram)));
    } catch (FileNotFoundException e) {
      log.debug("the guest's memory is out of reach: {}", e.getMessage());
    }
    return seen.stream().findFirst();
  }

  @Override
  public void distrustSavedState() {
    if (inSharedState()) {
      cache.distrust();
    }
    saved = Saved.NOTHING;
  }

  @Override
  public boolean restoresQuickly() {
    return saved != Saved.NOTHING;
  }

  @Override
  public boolean hasSharedState() {
    return cache.available();
  }

  @Override
  public boolean inSharedState() {
    return saved == Saved.SHARED;
  }

  @Override
  public Health health() throws InterruptedException {
    Running current = running;
    return current == null ? Health.BROKEN : current.qemu().health();
  }

  @Override
  public CpuTime cpuTime() {
    Running current = running;
    return current == null ? CpuTime.UNKNOWN : current.qemu().cpuTime();
  }

  @Override
  public void stop() {
    Running current = running;
    if (current != null) {
      current.qemu().kill();
      try {
        current.stateFile().close();
        // Usually a runner has closed it, but not if the guest was lost before it had one.
        Closeables.close(agent, false);
      } catch (IOException e) {
        log.debug("cannot close the VM's files", e);
      }
    }
  }
}
