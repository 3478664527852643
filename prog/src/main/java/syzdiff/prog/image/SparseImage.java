package syzdiff.prog.image;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.Adler32;
import java.util.zip.Deflater;
import java.util.zip.InflaterInputStream;
import syzdiff.prog.api.Internal;

/** A disk image being edited. Images are nearly all zeros, which this neither keeps nor packs. */
@Internal
public final class SparseImage {
  public static final int CHUNK = 64 << 10;

  /** The most that the agent unpacks. */
  private static final int MAX_SIZE = 132 << 20;

  /** Bounds the memory that a small stream from a corpus file can take. */
  private static final int MAX_CHUNKS = 256;

  private static final byte[] BLANK = new byte[CHUNK];
  private static final byte[] PACKED_BLANK = pack(BLANK, CHUNK);
  private static final byte[] ZLIB_HEADER = {0x78, (byte) 0x9c};
  private static final byte[] EMPTY_LAST_BLOCK = {3, 0};

  private final SortedMap<Integer, byte[]> chunks = new TreeMap<>();
  private int size;

  private SparseImage() {}

  /** Empty if the zlib stream is damaged or too large. */
  public static Optional<SparseImage> inflate(byte[] stream) {
    SparseImage image = new SparseImage();
    try (var in = new InflaterInputStream(new ByteArrayInputStream(stream))) {
      byte[] chunk = new byte[CHUNK];
      for (int read; (read = in.readNBytes(chunk, 0, CHUNK)) > 0; image.size += read) {
        if (!Arrays.equals(chunk, 0, read, BLANK, 0, read)) {
          Arrays.fill(chunk, read, CHUNK, (byte) 0);
          image.chunks.put(image.size, chunk.clone());
        }
        if (image.size > MAX_SIZE || image.chunks.size() > MAX_CHUNKS) {
          return Optional.empty();
        }
      }
      return Optional.of(image);
    } catch (IOException damaged) {
      return Optional.empty();
    }
  }

  /** Where the chunks that are not blank start. */
  public List<Integer> usedChunks() {
    return List.copyOf(chunks.keySet());
  }

  /** What lies past the end reads as zeros. */
  public byte[] read(int offset, int length) {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      int within = (offset + done) % CHUNK;
      int part = Math.min(length - done, CHUNK - within);
      System.arraycopy(
          chunks.getOrDefault(offset + done - within, BLANK), within, bytes, done, part);
      done += part;
    }
    return bytes;
  }

  /** What would lie past the end is dropped. */
  public void write(int offset, byte[] bytes) {
    int length = Math.min(bytes.length, size - offset);
    for (int done = 0; done < length; ) {
      int within = (offset + done) % CHUNK;
      int part = Math.min(length - done, CHUNK - within);
      byte[] chunk = chunks.computeIfAbsent(offset + done - within, start -> new byte[CHUNK]);
      System.arraycopy(bytes, done, chunk, within, part);
      done += part;
    }
  }

  /** A zlib stream. Each chunk is packed apart, so one packed blank chunk serves for all. */
  public byte[] deflate() {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    Adler32 checksum = new Adler32();
    stream.writeBytes(ZLIB_HEADER);
    for (int start = 0; start < size; start += CHUNK) {
      int length = Math.min(CHUNK, size - start);
      byte[] chunk = chunks.getOrDefault(start, BLANK);
      checksum.update(chunk, 0, length);
      boolean blank = !chunks.containsKey(start) && length == CHUNK;
      stream.writeBytes(blank ? PACKED_BLANK : pack(chunk, length));
    }
    stream.writeBytes(EMPTY_LAST_BLOCK);
    stream.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt((int) checksum.getValue()).array());
    return stream.toByteArray();
  }

  private static byte[] pack(byte[] chunk, int length) {
    Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
    try {
      deflater.setInput(chunk, 0, length);
      byte[] packed = new byte[2 * CHUNK];
      return Arrays.copyOf(packed, deflater.deflate(packed, 0, packed.length, Deflater.FULL_FLUSH));
    } finally {
      deflater.end();
    }
  }
}
