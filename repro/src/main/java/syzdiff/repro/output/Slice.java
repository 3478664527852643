package syzdiff.repro.output;

import java.util.List;
import syzdiff.repro.output.DataField.Meaning;

/** A part of a call's data. The guest chooses the bytes, so nothing reads past its end. */
record Slice(byte[] data, int start, int size) {
  static final int WORD = 4;

  Slice(byte[] data) {
    this(data, 0, data.length);
  }

  /** As much of that range as there is. */
  Slice part(long offset, long length) {
    int from = Math.clamp(offset, 0, size);
    return new Slice(data, start + from, Math.clamp(length, 0, size - from));
  }

  Slice from(long offset) {
    return part(offset, size);
  }

  /** Its first eight bytes at most, little-endian. */
  long number() {
    long value = 0;
    for (int i = Math.min(size, Long.BYTES) - 1; i >= 0; i--) {
      value = value << Byte.SIZE | (data[start + i] & 0xff);
    }
    return value;
  }

  /** Adds it as one field if it is small enough, and else as words. */
  void addTo(List<DataField> fields, String name, Meaning meaning) {
    if (size > Long.BYTES) {
      addWords(fields, name, meaning, 0);
    } else if (size > 0) {
      fields.add(DataField.number(name, meaning, size, number()));
    }
  }

  /** Adds the words from this offset on, each named by its offset. */
  void addWords(List<DataField> fields, String name, Meaning meaning, int offset) {
    for (int at = offset; at < size; at += WORD) {
      part(at, WORD).addTo(fields, name + "+" + at, meaning);
    }
  }
}
