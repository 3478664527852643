package syzdiff.kernel.context;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.rpc.BinaryRun;
import syzdiff.kernel.heap.PhysicalMemory;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;

/**
 * A VM that is taken out of fuzzing, for one thread's use. It starts in the saved state, and goes
 * back there by itself after a crash or a failure. Its crashes are reported only as {@link Trial}s.
 */
public interface Machine extends AutoCloseable {
  /**
   * Runs the programs in order.
   *
   * @param repeatFor how long to go on starting new rounds; zero means one round
   * @param linger how long to wait for a late crash afterwards
   */
  Trial run(List<Program> programs, RunOptions options, Duration repeatFor, Duration linger)
      throws InterruptedException;

  /** Runs a static executable in the guest until it ends or the time is up. */
  Trial runBinary(byte[] binary, Duration limit) throws InterruptedException;

  /** The same, and tells {@code onExit} how the executable ended, if the kernel outlives it. */
  @Internal
  default Trial runBinary(byte[] binary, Duration limit, Consumer<BinaryRun> onExit)
      throws InterruptedException {
    return runBinary(binary, limit);
  }

  /**
   * Runs a binary that may do anything to its guest, and fetches a file that it has written. That
   * fails on a VM which has no saved state to go back to.
   *
   * @param cancelled is asked often. Once it holds, this throws {@link
   *     java.util.concurrent.CancellationException}, unless the kernel has begun a report.
   */
  @Internal
  default BinaryResult runForFile(
      byte[] binary, Duration limit, String path, BooleanSupplier cancelled)
      throws InterruptedException {
    return new BinaryResult(
        new Trial.Failed("the VM has no saved state to go back to"), new byte[0]);
  }

  /**
   * Runs programs that crash the kernel, with the kernel told to carry on, and then goes back to
   * the saved state. That gets the coverage which a crash would lose.
   *
   * @return the results of the first programs, as far as the kernel lived to give them
   */
  default List<Result> runPastCrash(List<Program> programs, RunOptions options)
      throws InterruptedException {
    return List.of();
  }

  /** Has the kernel empty its caches, and then leaves it alone for a while. No program runs. */
  @Internal
  default Trial shrinkCaches(Duration rest) throws InterruptedException {
    return run(List.of(), RunOptions.PLAIN, Duration.ZERO, rest);
  }

  /**
   * Reads the memory that the last trial left, which must have been survived. Empty if the host
   * cannot reach it.
   */
  @Internal
  default <T> Optional<T> inspect(PhysicalMemory.Inspection<T> inspection)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** The file of the kernel that it runs, if that is known. */
  @Internal
  default Optional<Path> vmlinux() {
    return Optional.empty();
  }

  /** Makes the kernel report a hang within seconds, in the trials of this reservation. */
  default void hurryHangs() {}

  /** Goes back to the saved state. Free if nothing has run since. */
  void restore() throws InterruptedException;

  /** Boots the kernel anew. If that fails, the next trial tries again, or says why it cannot. */
  void reboot() throws InterruptedException;

  /**
   * Moves to another boot by the cheapest way: back to the state that all VMs share, if this one
   * has left it, and otherwise by a reboot.
   */
  default void switchBoot() throws InterruptedException {
    reboot();
  }

  /** Identifies the boot that the saved state comes from. The shared state's is 0. */
  int boot();

  /** Gives the VM back to fuzzing. */
  @Override
  void close();
}
