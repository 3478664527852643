package syzdiff.prog.corpusdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorpusDbTest {
  private static final List<String> PROGRAMS = List.of("getpid()\n", "sync()\ngettid()\n", "");

  @TempDir Path folder;

  private Path file() {
    return folder.resolve("corpus.db");
  }

  private byte[] valid() throws IOException {
    CorpusDb.write(file(), 5, PROGRAMS);
    return Files.readAllBytes(file());
  }

  private CorpusDb.Contents read(byte[] bytes) throws IOException {
    return CorpusDb.read(Files.write(file(), bytes));
  }

  private CorpusDb.Contents readHex(String hex) throws IOException {
    return read(HexFormat.of().parseHex(hex.replaceAll("\\s", "")));
  }

  @Test
  void whatIsWrittenIsReadBackUnderItsHash() throws IOException {
    CorpusDb.Contents contents = read(valid());
    assertThat(contents.version()).isEqualTo(5);
    assertThat(contents.truncated()).isFalse();
    assertThat(contents.programTexts()).containsExactlyInAnyOrderElementsOf(PROGRAMS);
    assertThat(contents.records()).containsKey("da39a3ee5e6b4b0d3255bfef95601890afd80709");
    assertThat(folder.toFile().list()).containsExactly("corpus.db");
  }

  @Test
  void laterRecordsReplaceAndDeleteEarlierOnesInTheFirstFormat() throws IOException {
    CorpusDb.Contents contents =
        readHex(
            """
            dbad0b00 01000000
            ad1bee0f 01000000 61 0000000000000000 00000000
            ad1bee0f 01000000 62 0000000000000000 00000000
            ad1bee0f 01000000 61 0100000000000000 06000000 010100feff78
            ad1bee0f 01000000 62 ffffffffffffffff
            """);
    assertThat(contents.version()).isZero();
    assertThat(contents.truncated()).isFalse();
    assertThat(contents.records()).containsOnlyKeys("a");
    assertThat(contents.programTexts()).containsExactly("x");
  }

  @Test
  void aFileCutAnywhereGivesItsWholeRecordsAndStaysAsItIs() throws IOException {
    byte[] whole = valid();
    int seenWhole = 0;
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      CorpusDb.Contents contents = read(cut);
      seenWhole += contents.truncated() ? 0 : 1;
      assertThat(contents.programTexts()).isSubsetOf(PROGRAMS).hasSize(Math.max(0, seenWhole - 2));
      assertThat(file()).hasBinaryContent(cut);
    }
    // The empty file, the bare header, and the ends of the first two records.
    assertThat(seenWhole).isEqualTo(4);
  }

  @Test
  void recordsOverTheLimitsCountAsDamage() throws IOException {
    assertThat(readHex("dbad0b00 01000000 ad1bee0f ffffff7f").truncated()).isTrue();
    CorpusDb.write(file(), 5, List.of("a".repeat(CorpusDb.MAX_VALUE_BYTES + 1)));
    assertThat(CorpusDb.read(file()).truncated()).isTrue();
  }

  @Test
  void otherFilesAreRefusedByName() {
    assertThatThrownBy(() -> CorpusDb.read(file()))
        .hasMessageContaining("corpus.db does not exist");
    assertThatThrownBy(() -> read("getpid()".getBytes(ISO_8859_1)))
        .hasMessageContaining("is not a corpus.db");
    assertThatThrownBy(() -> readHex("dbad0b00 03000000")).hasMessageContaining("has format 3");
    assertThatThrownBy(() -> CorpusDb.write(folder.resolve("no/corpus.db"), 5, PROGRAMS))
        .hasMessageContaining("folder is missing");
  }

  @Test
  void aFileThatInflatesAsNoProgramsDoIsRefused() throws IOException {
    CorpusDb.write(file(), 5, List.of("a".repeat(CorpusDb.MAX_VALUE_BYTES)));
    byte[] one = Files.readAllBytes(file());
    int header = 16;
    for (int copies = 0; copies < 4; copies++) {
      Files.write(file(), Arrays.copyOfRange(one, header, one.length), StandardOpenOption.APPEND);
    }
    assertThatThrownBy(() -> CorpusDb.read(file())).hasMessageContaining("more than 100 times");
  }
}
