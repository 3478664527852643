package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.io.LittleEndianDataOutputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import syzdiff.prog.error.UserException;

/**
 * Writes corpus.db files. It does not compress again what it has read or last written under the
 * same key, so a large corpus can be saved often. Not thread-safe.
 */
public final class CorpusWriter {
  private static final int BUFFER_BYTES = 64 << 10;

  private final Map<String, byte[]> packed = new HashMap<>();

  /** Reads a file whose programs are to be written again. */
  public CorpusDb.Contents read(Path file) {
    return CorpusDb.read(file, packed::put);
  }

  /** Replaces the file in one step: a reader sees either the old corpus or the new one. */
  public void write(Path file, long version, Map<String, String> textsByKey) {
    packed.keySet().retainAll(textsByKey.keySet());
    Path temporary = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID() + ".tmp");
    try {
      // Not a channel: an interrupt would close that, and a run that is ending still saves.
      try (FileOutputStream out = new FileOutputStream(Files.createFile(temporary).toFile())) {
        write(new BufferedOutputStream(out, BUFFER_BYTES), version, textsByKey);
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

  private void write(OutputStream stream, long version, Map<String, String> texts)
      throws IOException {
    LittleEndianDataOutputStream out = new LittleEndianDataOutputStream(stream);
    out.writeInt(CorpusDb.FILE_MAGIC);
    out.writeInt(CorpusDb.FORMAT);
    out.writeLong(version);
    for (Map.Entry<String, String> program : new TreeMap<>(texts).entrySet()) {
      byte[] key = program.getKey().getBytes(ISO_8859_1);
      byte[] value = packed.get(program.getKey());
      if (value == null) {
        value = deflate(program.getValue());
        packed.put(program.getKey(), value);
      }
      out.writeInt(CorpusDb.RECORD_MAGIC);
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
    Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
    try (OutputStream out = new DeflaterOutputStream(bytes, deflater)) {
      out.write(text.getBytes(UTF_8));
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }
}
