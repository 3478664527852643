package syzdiff.prog.mutation;

import java.util.Arrays;
import java.util.List;
import syzdiff.prog.generation.NumberMaker;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.random.Dice;

/** Changes raw bytes. */
final class ByteMutator {
  /** Twice the default capacity of a pipe, the largest bound that buffers are aimed at. */
  private static final int MAX_GROWN_SIZE = 128 << 10;

  /** What the kernel parses is mostly at the start; the rest of a large buffer is payload. */
  private static final int HEAD = 128;

  private static final List<Integer> WIDTHS = List.of(1, 2, 4, 4, 8);

  private final Dice dice;
  private final NumberMaker numbers;

  ByteMutator(Dice dice, NumberMaker numbers) {
    this.dice = dice;
    this.numbers = numbers;
  }

  byte[] mutate(byte[] data, long minSize, long maxSize) {
    byte[] result = data.clone();
    do {
      if (minSize < maxSize && (result.length == 0 || dice.oneIn(3))) {
        result = resize(result);
      } else if (result.length > 0) {
        overwrite(result, dice.below(Math.min(result.length, HEAD)));
      }
    } while (dice.oneIn(3));
    long limit = Math.min(maxSize, Math.max(data.length, MAX_GROWN_SIZE));
    return Arrays.copyOf(result, (int) Math.max(minSize, Math.min(result.length, limit)));
  }

  /** Changes, in place, an integer at or just before {@code near}. */
  void overwrite(byte[] data, int near) {
    int wanted = dice.pick(WIDTHS);
    int offset = dice.oneIn(4) ? near : near - near % wanted;
    int width = Math.min(wanted, data.length - offset);
    long old = Bytes.get(data, offset, width);
    long value =
        switch (dice.below(6)) {
          case 0 -> old ^ 1L << dice.below(width * Byte.SIZE);
          case 1 -> old + dice.between(-8, 8);
          case 2 -> Bytes.swap(numbers.integer(width * Byte.SIZE), width);
          default -> numbers.integer(width * Byte.SIZE);
        };
    Bytes.put(data, offset, width, value);
  }

  /** Inserts zeros or removes bytes, somewhere or at the end. */
  private byte[] resize(byte[] data) {
    int at = dice.oneIn(2) ? data.length : dice.between(0, data.length);
    int count = dice.oneIn(4) ? Math.max(1, data.length / 2) : dice.pick(WIDTHS);
    int head = dice.oneIn(2) ? at + count : Math.max(0, at - count);
    byte[] result = new byte[head + data.length - at];
    System.arraycopy(data, 0, result, 0, Math.min(at, head));
    System.arraycopy(data, at, result, head, data.length - at);
    return result;
  }
}
