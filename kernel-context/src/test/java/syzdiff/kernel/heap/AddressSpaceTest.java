package syzdiff.kernel.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AddressSpaceTest {
  private static final long SMALL = 0xffff_8000_0000_0000L;
  private static final long HUGE = SMALL + (2 << 20);

  private final ByteBuffer ram = ByteBuffer.allocate(0x8000).order(ByteOrder.LITTLE_ENDIAN);
  private final AddressSpace space =
      new AddressSpace(
          new PhysicalMemory() {
            @Override
            public void read(long address, byte[] into, int offset, int length) {
              ram.get((int) address, into, offset, length);
            }

            @Override
            public boolean has(long address, int length) {
              return address + length <= ram.limit();
            }
          },
          0,
          4);

  /** Two small pages in reverse order, and a huge one over all of the RAM. */
  @BeforeEach
  void map() {
    ram.putLong(256 * 8, 0x1001).putLong(0x1000, 0x2001).putLong(0x2000, 0x3001);
    ram.putLong(0x3000, 0x8000_0000_0000_5001L).putLong(0x3008, 0x4001).putLong(0x2008, 0x81);
  }

  @Test
  void readsAcrossSmallPagesAndInHugeOnes() throws IOException {
    ram.putInt(0x5ffc, 1).putInt(0x4000, -2);

    assertThat(space.bytes(SMALL + 0xffc, 8).getLong()).isEqualTo(0xffff_fffe_0000_0001L);
    assertThat(space.number(HUGE + 0x4000, 4)).isEqualTo(-2);
  }

  @Test
  void whatTheGuestMadeUpIsAnErrorOrHarmless() throws IOException {
    ram.putLong(0x6000, HUGE + 0x6008).putLong(0x6008, HUGE + 0x6008);
    ram.put(0x7000, new byte[] {'a', 27, 'b', 'c'});

    assertThatIOException().isThrownBy(() -> space.word(SMALL + 0x2000));
    assertThatIOException().isThrownBy(() -> space.word(SMALL + 0xffc));
    assertThatIOException().isThrownBy(() -> space.list(HUGE + 0x6000, 0));
    assertThat(space.string(HUGE + 0x7000, 3)).isEqualTo("a?b");
  }
}
