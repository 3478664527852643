package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.hash.Hashing;
import com.google.common.io.LittleEndianDataOutputStream;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import syzdiff.prog.error.UserException;

/** Reads and writes syzkaller's corpus.db: a log of compressed records, keyed by their hashes. */
public final class CorpusDb {
  /** The corpus version whose programs need neither minimising nor smashing again. */
  public static final long CURRENT_VERSION = 5;

  static final int FILE_MAGIC = 0xbaddb;
  static final int RECORD_MAGIC = 0xfee1bad;
  static final int FORMAT = 2;

  /** The format's limit for one inflated record. */
  static final int MAX_VALUE_BYTES = 16 << 20;

  /**
   * For all records together. The heap must hold them twice, as bytes and as text, and the rest.
   */
  static final long MAX_TOTAL_BYTES = Math.min(2L << 30, Runtime.getRuntime().maxMemory() / 3);

  /** What each record counts for beyond its bytes. */
  static final int RECORD_HEAP_BYTES = 128;

  /**
   * What a file holds.
   *
   * @param version the corpus version, which says how far its programs were processed
   * @param records program texts by key, in the order of the file
   * @param truncated whether the file ends in a cut-off or damaged record, which is left out
   */
  public record Contents(long version, Map<String, byte[]> records, boolean truncated) {
    /** The records as text. */
    public List<String> programTexts() {
      return records.values().stream().map(bytes -> new String(bytes, UTF_8)).toList();
    }
  }

  private CorpusDb() {}

  /**
   * Reads every record up to the first damage. The file is never changed.
   *
   * @throws UserException if the file is unreadable, is no corpus.db, or is over the size limit
   */
  public static Contents read(Path file) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      return new RecordReader(file, in).read();
    } catch (NoSuchFileException e) {
      throw new UserException("the corpus " + file + " does not exist", e);
    } catch (IOException e) {
      throw new UserException("cannot read the corpus " + file + ": " + e, e);
    }
  }

  /** Replaces the file in one step: a reader sees either the old corpus or the new one. */
  public static void write(Path file, long version, Collection<String> programTexts) {
    SortedMap<String, String> records = new TreeMap<>();
    programTexts.forEach(text -> records.put(key(text), text));
    Path temporary = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID() + ".tmp");
    try {
      // Not a channel: an interrupt would close that, and a run that is ending still saves.
      try (FileOutputStream out = new FileOutputStream(Files.createFile(temporary).toFile())) {
        write(new BufferedOutputStream(out), version, records);
        out.getFD().sync();
        Files.move(temporary, file, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporary);
      }
    } catch (NoSuchFileException e) {
      throw new UserException("cannot write the corpus " + file + ": its folder is missing", e);
    } catch (IOException e) {
      throw new UserException("cannot write the corpus " + file + ": " + e, e);
    }
  }

  /** The key of a program: the SHA-1 of its text, in hex. */
  @SuppressWarnings("deprecation") // The format prescribes SHA-1.
  public static String key(String programText) {
    return Hashing.sha1().hashString(programText, UTF_8).toString();
  }

  private static void write(OutputStream stream, long version, Map<String, String> records)
      throws IOException {
    LittleEndianDataOutputStream out = new LittleEndianDataOutputStream(stream);
    out.writeInt(FILE_MAGIC);
    out.writeInt(FORMAT);
    out.writeLong(version);
    for (Map.Entry<String, String> record : records.entrySet()) {
      byte[] key = record.getKey().getBytes(UTF_8);
      byte[] value = deflate(record.getValue());
      out.writeInt(RECORD_MAGIC);
      out.writeInt(key.length);
      out.write(key);
      out.writeLong(0);
      out.writeInt(value.length);
      out.write(value);
    }
    out.flush();
  }

  private static byte[] deflate(String text) throws IOException {
    if (text.isEmpty()) {
      return new byte[0];
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(Deflater.BEST_COMPRESSION, true);
    try (OutputStream out = new DeflaterOutputStream(bytes, deflater)) {
      out.write(text.getBytes(UTF_8));
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }
}
