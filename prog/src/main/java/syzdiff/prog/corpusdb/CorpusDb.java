package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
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
    return read(file, (key, packed) -> {});
  }

  static Contents read(Path file, BiConsumer<String, byte[]> onPacked) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      return new RecordReader(file, in, onPacked).read();
    } catch (NoSuchFileException e) {
      throw new UserException("the corpus " + file + " does not exist", e);
    } catch (IOException e) {
      throw new UserException("cannot read the corpus " + file + ": " + e, e);
    }
  }

  /** Replaces the file in one step: a reader sees either the old corpus or the new one. */
  public static void write(Path file, long version, Collection<String> programTexts) {
    Map<String, String> texts = new HashMap<>();
    programTexts.forEach(text -> texts.put(key(text), text));
    new CorpusWriter().write(file, version, texts);
  }

  /** The key of a program: the SHA-1 of its text, in hex. */
  @SuppressWarnings("deprecation") // The format prescribes SHA-1.
  public static String key(String programText) {
    return Hashing.sha1().hashString(programText, UTF_8).toString();
  }
}
