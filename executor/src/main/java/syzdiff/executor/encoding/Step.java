package syzdiff.executor.encoding;

import java.util.List;
import java.util.Optional;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.IntFormat;

/** One thing that a machine does for a program. Addresses are the guest's. */
public sealed interface Step {
  /** A run of bytes. */
  record Range(long address, long size) {}

  /** A resource that a successful call left in memory. */
  record Load(long address, IntFormat format, int variable) {}

  /** Zeroes whole pages, of what an earlier program may have left in them. */
  record Clear(Range pages) implements Step {}

  record Store(long address, IntFormat format, int bitOffset, Value value) implements Step {}

  record Copy(long address, byte[] data) implements Step {}

  /**
   * Stores an internet checksum.
   *
   * @param seed the sum of the pseudo-header's constant words, as a little-endian machine reads
   *     them
   */
  record Checksum(long address, int seed, List<Range> ranges) implements Step {}

  /**
   * Makes a call.
   *
   * @param patienceMillis how much longer than usual it may sleep before it counts as blocked
   */
  record Invoke(Call call, List<Value> args, List<Load> loads, int patienceMillis) implements Step {
    /** The function of the agent that makes the call; empty if it goes straight to the kernel. */
    @Internal
    public Optional<String> pseudoCall() {
      return opensGlob()
          ? Optional.of("syz_open_glob")
          : Optional.of(call.syscall().callName()).filter(name -> call.syscall().isPseudo());
    }

    /** Whether it is an openat whose path is a pattern, which the agent expands. */
    @Internal
    public boolean opensGlob() {
      return call.syscall().callName().equals("openat")
          && call.find(DataArg.class).stream()
              .anyMatch(path -> path.type().kind() == BufferType.Kind.GLOB);
    }
  }
}
