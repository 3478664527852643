package syzdiff.prog.text;

import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.IntFormat;

/** Fixed arrays of a constant, mostly reserved fields. Programs spell them as strings of bytes. */
final class ConstantArrays {
  private ConstantArrays() {}

  static boolean isOne(ArrayType type) {
    return type.hasFixedCount()
        && type.element() instanceof ConstType constant
        && !constant.format().isText();
  }

  static byte[] bytes(ArrayType type) {
    ConstType element = (ConstType) type.element();
    int size = element.format().size();
    boolean bigEndian = element.format().encoding() == IntFormat.Encoding.BIG_ENDIAN;
    byte[] bytes = new byte[(int) type.size()];
    for (int i = 0; i < bytes.length; i++) {
      int position = bigEndian ? size - 1 - i % size : i % size;
      bytes[i] = (byte) (element.value() >>> (position * Byte.SIZE));
    }
    return bytes;
  }
}
