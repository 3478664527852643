package syzdiff.executor.runner;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/** The guest's end of a link, driven by a test one frame at a time. */
final class FakeAgent {
  private final ByteChannel link;
  private long nonce;
  private int sent;

  FakeAgent(ByteChannel link) {
    this.link = link;
  }

  void greet(String version) throws IOException {
    nonce = read(Frame.HEADER_BYTES).getLong(16);
    write(new Frame(Frame.HELLO, US_ASCII.encode(version)).encode(0, nonce));
  }

  /** The next command, skipping repeated greetings. */
  Frame receive() throws IOException {
    ByteBuffer header = read(Frame.HEADER_BYTES);
    var frame = new Frame(header.getInt(4), read(header.getInt(8)));
    return frame.type() == Frame.HELLO ? receive() : frame;
  }

  void reply(int type, ByteBuffer payload) throws IOException {
    write(new Frame(type, payload).encode(++sent, nonce));
  }

  void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      link.write(bytes);
    }
  }

  /** The result of a program of one call, with one signal and one watched point. */
  static ByteBuffer execution(int errno) {
    ByteBuffer out = Frame.allocate(256).putInt(0).putInt(1500).putInt(1);
    out.putInt(2).putInt(1).putInt(errno).putLong(-1);
    out.putInt(1).putInt(77).putInt(0).putInt(1).putInt(0x81000010).putInt(0);
    return out.put(new byte[36]).flip();
  }

  private ByteBuffer read(int size) throws IOException {
    ByteBuffer bytes = Frame.allocate(size);
    while (bytes.hasRemaining()) {
      if (link.read(bytes) < 0) {
        throw new EOFException();
      }
    }
    return bytes.flip();
  }
}
