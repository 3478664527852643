package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static syzdiff.prog.corpusdb.CorpusDb.MAX_VALUE_BYTES;

import com.google.common.io.LittleEndianDataInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import syzdiff.prog.error.UserException;

/** One pass over a corpus.db. Lengths in the file are believed only as far as its bytes go. */
final class RecordReader {
  /** The format's own limit. */
  private static final int MAX_KEY_BYTES = 64 << 10;

  /** A small file can inflate a thousandfold, so the total has a limit too. */
  private static final long MAX_TOTAL_BYTES =
      Math.min(2L << 30, Runtime.getRuntime().maxMemory() / 2);

  private static final long DELETED = -1;

  private final Path file;
  private final InputStream stream;
  private final LittleEndianDataInputStream in;
  private final Map<String, byte[]> records = new LinkedHashMap<>();
  private long version;
  private long totalBytes;

  RecordReader(Path file, InputStream stream) {
    this.file = file;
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
      records.remove(key);
      return;
    }
    byte[] value = inflate(field(MAX_VALUE_BYTES));
    totalBytes += key.length() + value.length;
    if (totalBytes > MAX_TOTAL_BYTES) {
      throw new UserException(
          "the corpus %s inflates to more than %d MiB; use a smaller one"
              .formatted(file, MAX_TOTAL_BYTES >> 20));
    }
    records.put(key, value);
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

  private static byte[] inflate(byte[] compressed) throws IOException {
    if (compressed.length == 0) {
      return compressed;
    }
    Inflater inflater = new Inflater(true);
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(compressed), inflater)) {
      byte[] value = in.readNBytes(MAX_VALUE_BYTES + 1);
      if (value.length > MAX_VALUE_BYTES) {
        throw new ZipException("value over the limit");
      }
      return value;
    } finally {
      inflater.end();
    }
  }
}
