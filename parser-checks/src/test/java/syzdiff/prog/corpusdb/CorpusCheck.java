package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import com.google.common.primitives.Ints;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.prog.error.UserException;

/** A corpus.db, up to the texts of its programs. */
public final class CorpusCheck implements Check<CorpusDb.Contents> {
  private static final String HEADER =
      word(CorpusDb.FILE_MAGIC) + word(CorpusDb.FORMAT) + word(5) + word(0);

  @Override
  public List<byte[]> seeds() {
    String deletion = word(CorpusDb.RECORD_MAGIC) + field("a") + word(-1) + word(-1);
    return Stream.of(
            HEADER + record("a", "getpid()\n") + record("b", Inputs.read("ten-calls.syz")),
            word(CorpusDb.FILE_MAGIC) + word(1) + record("a", "") + deletion + record("", "sync()"))
        .map(Inputs::bytes)
        .toList();
  }

  @Override
  public CorpusDb.Contents parse(byte[] input) {
    try {
      return new RecordReader(
              Path.of("corpus.db"), new ByteArrayInputStream(input), (key, packed) -> {})
          .read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void verify(CorpusDb.Contents contents) {
    assertThat(contents.programTexts())
        .hasSize(contents.records().size())
        .allMatch(text -> text.length() <= CorpusDb.MAX_VALUE_BYTES);
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal)
        .hasMessageFindingMatch("corpus.db (is not a corpus.db|has format|inflates)");
  }

  @Override
  public List<Shape> shapes() {
    String program = Inputs.read("ten-calls.syz");
    return List.of(
        Shape.of(
            "5,000 programs",
            5_000,
            n -> HEADER + numbered(n, i -> record(CorpusDb.key(program + i), program + i))),
        Shape.of("many tiny records", 10_000, n -> HEADER + numbered(n, i -> record("k" + i, "x"))),
        Shape.of(
            "one large record",
            30_000,
            n -> HEADER + record("k", numbered(n, i -> "close(" + i + ")\n"))),
        Shape.refused(
            "records of zeros",
            1_000,
            n -> HEADER + record("k", "\0".repeat(CorpusDb.MAX_VALUE_BYTES)).repeat(n)));
  }

  private static String record(String key, String value) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
    try (OutputStream out = new DeflaterOutputStream(packed, deflater)) {
      out.write(Inputs.bytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      deflater.end();
    }
    return word(CorpusDb.RECORD_MAGIC)
        + field(key)
        + word(0)
        + word(0)
        + field(packed.toString(ISO_8859_1));
  }

  private static String field(String bytes) {
    return word(bytes.length()) + bytes;
  }

  private static String word(int value) {
    return Inputs.text(Ints.toByteArray(Integer.reverseBytes(value)));
  }
}
