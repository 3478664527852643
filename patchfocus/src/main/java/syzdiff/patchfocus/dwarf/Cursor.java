package syzdiff.patchfocus.dwarf;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads DWARF's primitive values from a little-endian section, without moving the buffer. */
final class Cursor {
  private final ByteBuffer bytes;
  private int position;

  Cursor(ByteBuffer bytes, long position) {
    this.bytes = bytes;
    this.position = Math.toIntExact(position);
  }

  int position() {
    return position;
  }

  void seek(long to) {
    position = Math.toIntExact(to);
  }

  void skip(long count) {
    seek(position + count);
  }

  int u8() {
    return bytes.get(position++) & 0xff;
  }

  long fixed(int size) {
    int at = position;
    position += size;
    return switch (size) {
      case 2 -> bytes.getChar(at);
      case 4 -> Integer.toUnsignedLong(bytes.getInt(at));
      case 8 -> bytes.getLong(at);
      default -> {
        long value = 0;
        for (int i = 0; i < size; i++) {
          value |= (bytes.get(at + i) & 0xffL) << (8 * i);
        }
        yield value;
      }
    };
  }

  long uleb() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = u8();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  long sleb() {
    int start = position;
    long value = uleb();
    int unused = Math.max(0, 64 - 7 * (position - start));
    return value << unused >> unused;
  }

  /** Reads the length that starts a unit, and returns where the unit ends. */
  int unitEnd() {
    long length = fixed(4);
    if (length >= 0xfffffff0L) {
      throw new IllegalArgumentException("64-bit DWARF is not supported");
    }
    return Math.toIntExact(position + length);
  }

  String string() {
    int start = position;
    while (bytes.get(position) != 0) {
      position++;
    }
    byte[] text = new byte[position++ - start];
    bytes.get(start, text);
    return new String(text, StandardCharsets.UTF_8);
  }
}
