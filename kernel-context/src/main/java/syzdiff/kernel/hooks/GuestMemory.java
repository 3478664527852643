package syzdiff.kernel.hooks;

import java.io.IOException;
import syzdiff.prog.api.Internal;

/** The memory of a guest, by physical address. */
@Internal
public interface GuestMemory {
  byte[] read(int address, int size) throws IOException;

  void write(int address, byte[] bytes) throws IOException;
}
