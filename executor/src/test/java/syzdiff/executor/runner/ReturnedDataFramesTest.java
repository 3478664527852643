package syzdiff.executor.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class ReturnedDataFramesTest {
  /** One finished call with three bytes of data, of which the frame claims so many. */
  private static Frame claiming(int size) {
    ByteBuffer out = Frame.allocate(128).putInt(0).putInt(1500).putInt(1);
    out.putInt(2).putInt(4).putInt(0).putLong(3).put(new byte[16]);
    out.putInt(size).put(new byte[] {1, 2, 3});
    return new Frame(Frame.EXECUTE, out.put(new byte[36]).flip());
  }

  @Test
  void dataFollowsItsCallAndAFalseSizeIsRefused() throws Exception {
    assertThat(ReplyFrames.reply(claiming(3)).getExecution().getCalls(0).getData().toByteArray())
        .containsExactly(1, 2, 3);
    assertThatThrownBy(() -> ReplyFrames.reply(claiming(-1))).isInstanceOf(ProtocolException.class);
  }
}
