package syzdiff.executor.runner;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/** A link made of two streams, such as those of an ssh process. Takes heap buffers only. */
final class StreamLink implements ByteChannel {
  private final InputStream in;
  private final OutputStream out;
  private volatile boolean open = true;

  StreamLink(InputStream in, OutputStream out) {
    this.in = in;
    this.out = out;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray")
  public int read(ByteBuffer to) throws IOException {
    int count = in.read(to.array(), to.arrayOffset() + to.position(), to.remaining());
    to.position(to.position() + Math.max(count, 0));
    return count;
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    byte[] bytes = new byte[from.remaining()];
    from.get(bytes);
    out.write(bytes);
    out.flush();
    return bytes.length;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() throws IOException {
    open = false;
    try (in) {
      out.close();
    }
  }
}
