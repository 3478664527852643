package syzdiff.kernel.heap;

import java.io.IOException;
import syzdiff.prog.api.Internal;

/** All of a stopped guest's RAM. */
@Internal
public interface PhysicalMemory {
  /** Fills part of an array. It is an error to read where the guest has no RAM. */
  void read(long address, byte[] into, int offset, int length) throws IOException;

  /** Whether there is RAM at all of these addresses. */
  boolean has(long address, int length);

  /** Work on the memory, during which the guest stands still. */
  @Internal
  @FunctionalInterface
  interface Inspection<T> {
    T of(PhysicalMemory memory) throws IOException;
  }
}
