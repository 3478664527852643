package syzdiff.kernel.vm;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ByteChannel;
import java.util.Optional;
import syzdiff.kernel.heap.PhysicalMemory;
import syzdiff.kernel.hooks.TextEdits;
import syzdiff.prog.api.Internal;

/**
 * A place where the kernel runs. One thread drives it; {@link #stop} may come from any thread.
 *
 * <p>Each life of the guest starts with {@link #boot} or {@link #restore} and goes on with {@link
 * #connect}. The console streams are read only as far as {@link InputStream#available} allows.
 */
public interface Vm {
  /** How a VM is doing, as seen from outside the guest. */
  enum Health {
    RUNNING,
    /** The guest powered off or reset itself. */
    HALTED,
    /** The machinery around the guest died or froze, which is no fault of the kernel. */
    BROKEN
  }

  /**
   * Sets the edits for the lives to come. Only for a VM of a back end that {@link Backend#trims}.
   */
  @Internal
  default void trim(TextEdits inBoot, TextEdits afterwards) {}

  /** Whether the guest that runs now has got its edits. */
  @Internal
  default boolean trimmed() {
    return false;
  }

  /** Starts the kernel from scratch, and returns its console. */
  InputStream boot() throws IOException, InterruptedException;

  /** Goes back to a saved state and returns the console, or nothing if there is no such state. */
  default Optional<InputStream> restore() throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** Waits for a byte stream to the agent. Empty if the VM brings its own runner. */
  Optional<ByteChannel> connect() throws IOException, InterruptedException;

  /**
   * Waits until another thread has read all that the kernel has printed so far. A serial port needs
   * no such wait, since the kernel itself waits for it.
   */
  default void awaitConsole() throws IOException, InterruptedException {}

  /** Whether the console lags behind the kernel, so that {@link #awaitConsole} is needed. */
  default boolean consoleLags() {
    return false;
  }

  /** Saves the state for {@link #restore}, if it can. Called after a boot, with the agent idle. */
  default void save() throws IOException, InterruptedException {}

  /** Stops the guest while its memory is read. Empty if the host cannot reach that memory. */
  @Internal
  default <T> Optional<T> inspect(PhysicalMemory.Inspection<T> inspection)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** Stops using a saved state that has turned out not to work. */
  default void distrustSavedState() {}

  /** False if {@link #boot} can only start a new agent on the kernel that already runs. */
  default boolean reallyBoots() {
    return true;
  }

  /** Whether {@link #restore} is so quick that it is worth doing to a guest that seems well. */
  default boolean restoresQuickly() {
    return false;
  }

  /** Whether {@link #restore}, after {@link #stop}, gives a state that all its VMs start from. */
  default boolean hasSharedState() {
    return false;
  }

  /** Whether the VM is using the state that all VMs of its back end start from. */
  default boolean inSharedState() {
    return false;
  }

  /** Asks the VM, which may take many seconds if it is frozen. */
  Health health() throws InterruptedException;

  /** What the host has given the VM, which tells a slow guest from a starved one. */
  @Internal
  default CpuTime cpuTime() {
    return CpuTime.UNKNOWN;
  }

  /** Ends whatever runs now. A later {@link #boot} or {@link #restore} starts anew. */
  void stop();
}
