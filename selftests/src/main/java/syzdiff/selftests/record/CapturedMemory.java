package syzdiff.selftests.record;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** The pieces of a test's memory that were copied at one moment. All else reads as zero. */
@Internal
public final class CapturedMemory {
  private record Block(long address, byte[] bytes) {
    long from(long start) {
      return start >= address ? Math.max(0, bytes.length - (start - address)) : 0;
    }
  }

  private final List<Block> blocks = new ArrayList<>();

  public CapturedMemory add(long address, byte[] bytes) {
    blocks.add(new Block(address, bytes));
    return this;
  }

  /** How many bytes from this address on are known. */
  public int known(long address) {
    return longest(address).map(block -> (int) block.from(address)).orElse(0);
  }

  public byte[] read(long address, int size) {
    byte[] bytes = new byte[size];
    longest(address)
        .ifPresent(block -> {
          int count = (int) Math.min(size, block.from(address));
          System.arraycopy(block.bytes(), (int) (address - block.address()), bytes, 0, count);
        });
    return bytes;
  }

  /** A little-endian number of at most eight bytes. */
  public long number(long address, int size) {
    return ByteBuffer.wrap(Arrays.copyOf(read(address, size), Long.BYTES))
        .order(ByteOrder.LITTLE_ENDIAN)
        .getLong();
  }

  private Optional<Block> longest(long address) {
    return blocks.stream()
        .filter(block -> block.from(address) > 0)
        .max(Comparator.comparingLong(block -> block.from(address)));
  }
}
