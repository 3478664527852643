package syzdiff.executor.runner;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import org.junit.jupiter.api.Test;
import syzdiff.executor.wire.Reply;

class DamagedFramesTest {
  private static final long NONCE = 7;
  private static final int SECOND_FRAME = Frame.HEADER_BYTES;

  private static ByteBuffer stream() {
    ByteBuffer result = new Frame(Frame.EXECUTE, FakeAgent.execution(0)).encode(1, NONCE);
    return Frame.allocate(Frame.HEADER_BYTES + result.remaining())
        .put(new Frame(Frame.HELLO, Frame.allocate(0)).encode(0, NONCE))
        .put(result)
        .flip();
  }

  private static Reply read(ByteBuffer stream) throws IOException {
    byte[] bytes = new byte[stream.remaining()];
    stream.get(bytes);
    var frames = new FrameReader(Channels.newChannel(new ByteArrayInputStream(bytes)), NONCE);
    frames.awaitHello();
    return ReplyFrames.reply(frames.next());
  }

  @Test
  void aHugeLengthIsRefusedBeforeAnythingIsAllocated() {
    assertThatThrownBy(() -> read(stream().putInt(SECOND_FRAME + 8, -1)))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("4294967295 bytes");
  }

  @Test
  void aFrameOutOfSequenceIsRefused() {
    assertThatThrownBy(() -> read(stream().putInt(SECOND_FRAME + 12, 2)))
        .isInstanceOf(ProtocolException.class);
  }
}
