package syzdiff.app.memory;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.ByteArrayOutputStream;
import java.util.BitSet;

/**
 * Numbers that lie close together, in about a byte each.
 *
 * @param gaps from zero to the first number, and from each to the next. A gap is the sum of its
 *     bytes, and goes on for as long as they are 255.
 */
record NumberSet(byte[] gaps) {
  static final NumberSet EMPTY = new NumberSet(new byte[0]);

  private static final int GOES_ON = 255;

  static NumberSet of(BitSet numbers) {
    ByteArrayOutputStream gaps = new ByteArrayOutputStream();
    int last = 0;
    for (int number = numbers.nextSetBit(0); number >= 0; number = numbers.nextSetBit(number + 1)) {
      for (; number - last >= GOES_ON; last += GOES_ON) {
        gaps.write(GOES_ON);
      }
      gaps.write(number - last);
      last = number;
    }
    return new NumberSet(gaps.toByteArray());
  }

  int[] toArray() {
    IntArrayList numbers = new IntArrayList(gaps.length);
    int number = 0;
    for (byte gap : gaps) {
      number += Byte.toUnsignedInt(gap);
      if (Byte.toUnsignedInt(gap) != GOES_ON) {
        numbers.add(number);
      }
    }
    return numbers.toIntArray();
  }
}
