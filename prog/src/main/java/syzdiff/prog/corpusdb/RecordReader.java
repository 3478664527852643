package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static syzdiff.prog.corpusdb.CorpusDb.MAX_VALUE_BYTES;

import com.google.common.io.LittleEndianDataInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;
import syzdiff.prog.error.UserException;

/** One pass over a corpus.db. Lengths in the file are believed only as far as its bytes go. */
final class RecordReader {
  /** The format's own limit. */
  private static final int MAX_KEY_BYTES = 64 << 10;

  /** Deflate can shrink a thousandfold, but programs only a few times. */
  private static final int MAX_RATIO = 100;

  /** A corpus of no more than this may have any ratio. */
  private static final long SMALL_BYTES = 64 << 20;

  private static final int RECORD_FRAME_BYTES = 20;
  private static final long DELETED = -1;

  private final Path file;
  private final InputStream stream;
  private final BiConsumer<String, byte[]> onPacked;
  private final LittleEndianDataInputStream in;
  private final Map<String, byte[]> records = new LinkedHashMap<>();
  private final Inflater inflater = new Inflater(true);
  private final byte[] chunk = new byte[8 << 10];
  private long version;
  private long totalBytes;
  private long packedBytes;

  /**
   * @param onPacked gets each record's key and compressed value
   */
  RecordReader(Path file, InputStream stream, BiConsumer<String, byte[]> onPacked) {
    this.file = file;
    this.onPacked = onPacked;
    this.stream = stream;
    in = new LittleEndianDataInputStream(stream);
  }

  CorpusDb.Contents read() throws IOException {
    boolean truncated = false;
    try {
      if (hasMore()) {
        header();
      }
      while (hasMore()) {
        record();
      }
    } catch (EOFException | ZipException damage) {
      truncated = true;
    } finally {
      inflater.end();
    }
    return new CorpusDb.Contents(version, Collections.unmodifiableMap(records), truncated);
  }

  private boolean hasMore() throws IOException {
    stream.mark(1);
    boolean more = stream.read() >= 0;
    stream.reset();
    return more;
  }

  private void header() throws IOException {
    if (in.readInt() != CorpusDb.FILE_MAGIC) {
      throw new UserException(
          file + " is not a corpus.db; `syz-diff corpus pack` makes one from a folder of programs");
    }
    int format = in.readInt();
    if (format < 1 || format > CorpusDb.FORMAT) {
      throw new UserException(
          "the corpus " + file + " has format " + format + ", but only 1 and 2 are known");
    }
    version = format == 1 ? 0 : in.readLong();
  }

  private void record() throws IOException {
    if (in.readInt() != CorpusDb.RECORD_MAGIC) {
      throw new ZipException("no record starts here");
    }
    String key = new String(field(MAX_KEY_BYTES), ISO_8859_1);
    if (in.readLong() == DELETED) {
      count(key.length(), key.length());
      records.remove(key);
      return;
    }
    byte[] packed = field(MAX_VALUE_BYTES);
    byte[] value = inflate(packed);
    count(key.length() + packed.length, key.length() + value.length);
    records.put(key, value);
    onPacked.accept(key, packed);
  }

  private void count(int packed, int inflated) {
    packedBytes += RECORD_FRAME_BYTES + packed;
    totalBytes += CorpusDb.RECORD_HEAP_BYTES + inflated;
    if (totalBytes > Math.max(SMALL_BYTES, MAX_RATIO * packedBytes)) {
      throw new UserException(
          "the corpus %s inflates more than %d times, so it does not hold programs"
              .formatted(file, MAX_RATIO));
    }
    if (totalBytes > CorpusDb.MAX_TOTAL_BYTES) {
      throw new UserException(
          "the corpus %s inflates to more than %d MiB; use a smaller one"
              .formatted(file, CorpusDb.MAX_TOTAL_BYTES >> 20));
    }
  }

  private byte[] field(int limit) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > limit) {
      throw new ZipException("impossible length");
    }
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }

  private byte[] inflate(byte[] packed) throws ZipException {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    inflater.reset();
    inflater.setInput(packed);
    try {
      while (packed.length > 0 && !inflater.finished()) {
        int count = inflater.inflate(chunk);
        if ((count == 0 && !inflater.finished()) || value.size() + count > MAX_VALUE_BYTES) {
          throw new ZipException("the value is cut off or over the limit");
        }
        value.write(chunk, 0, count);
      }
    } catch (DataFormatException e) {
      throw new ZipException(e.getMessage());
    }
    return value.toByteArray();
  }
}
