package syzdiff.kernel.vm.ssh;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import syzdiff.kernel.vm.Tether;

/** A child process's standard input and output as one channel. Closing it ends the process. */
public final class ProcessChannel implements ByteChannel {
  private final Process process;

  public ProcessChannel(Process process) {
    this.process = process;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    byte[] bytes = new byte[Math.min(into.remaining(), 1 << 16)];
    int count = process.getInputStream().read(bytes);
    into.put(bytes, 0, Math.max(count, 0));
    return count;
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    byte[] bytes = new byte[from.remaining()];
    from.get(bytes);
    process.getOutputStream().write(bytes);
    process.getOutputStream().flush();
    return bytes.length;
  }

  @Override
  public boolean isOpen() {
    return process.isAlive();
  }

  @Override
  public void close() {
    Tether.kill(process);
  }
}
