package syzdiff.executor.runner;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;

/**
 * Cuts the agent's bytes into frames. The guest's kernel is corrupt by design: nothing is trusted.
 */
final class FrameReader {
  private static final int INITIAL_BYTES = 64 << 10;
  private static final int MAX_HELLO = 256;

  private final ReadableByteChannel link;
  private final long nonce;
  private ByteBuffer buffer = Frame.allocate(INITIAL_BYTES).flip();
  private int sequence;

  FrameReader(ReadableByteChannel link, long nonce) {
    this.link = link;
    this.nonce = nonce;
  }

  /** Skips whatever an earlier life of the guest left, up to the answer to our own greeting. */
  Frame awaitHello() throws IOException {
    require(Frame.HEADER_BYTES);
    while (!ours() || field(1) != Frame.HELLO) {
      buffer.get();
      require(Frame.HEADER_BYTES);
    }
    return take(MAX_HELLO);
  }

  /** The payload is valid until the next call. */
  Frame next() throws IOException {
    while (true) {
      require(Frame.HEADER_BYTES);
      if (ours() && field(1) == Frame.HELLO) {
        // The greeting is repeated until answered, so it may be answered more than once.
        take(MAX_HELLO);
      } else if (ours() && field(3) == ++sequence) {
        return take(Frame.MAX_PAYLOAD);
      } else {
        throw new ProtocolException("the guest sent a damaged frame");
      }
    }
  }

  private boolean ours() {
    return field(0) == Frame.MAGIC && buffer.getLong(buffer.position() + 16) == nonce;
  }

  private int field(int index) {
    return buffer.getInt(buffer.position() + index * Integer.BYTES);
  }

  private Frame take(int maxLength) throws IOException {
    int type = field(1);
    int length = field(2);
    if (length < 0 || length > maxLength) {
      throw new ProtocolException(
          "the guest announced a frame of " + Integer.toUnsignedString(length) + " bytes");
    }
    require(Frame.HEADER_BYTES + length);
    int start = buffer.position() + Frame.HEADER_BYTES;
    buffer.position(start + length);
    return new Frame(type, buffer.slice(start, length).order(ByteOrder.LITTLE_ENDIAN));
  }

  private void require(int bytes) throws IOException {
    if (buffer.remaining() >= bytes) {
      return;
    }
    int capacity = Math.max(bytes, INITIAL_BYTES);
    buffer =
        capacity == buffer.capacity() ? buffer.compact() : Frame.allocate(capacity).put(buffer);
    while (buffer.position() < bytes) {
      if (link.read(buffer) < 0) {
        throw new EOFException("the link to the agent was closed");
      }
    }
    buffer.flip();
  }
}
