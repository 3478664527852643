package syzdiff.cluster.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.cluster.storage.Storage;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;

class SubmissionTest {
  private static final Path TESTDATA = Path.of(System.getProperty("syzdiff.testdata"));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "regressions/series.mbox",
        "patches/b64.eml",
        "patches/color.patch",
        "patches/crlf.patch",
        "patches/noprefix.patch",
        "patches/quilt.patch",
        "series/series-with-gap.mbox",
        "series/bot-reply.mbox",
        "series/backports",
        "series/backports/0002-b.patch",
        "series/only-in.diff",
        "series/scissors.eml",
        "series/version-on-cover-only.mbox"
      })
  void aReviewReadsTheSeriesThatWasSubmitted(String name) throws IOException {
    assertTravels(PatchReader.read(List.of(TESTDATA.resolve(name))));
  }

  @Test
  void aCoverLetterAndItsBaseTravelWhateverTheySay() throws IOException {
    Series series = PatchReader.read(List.of(TESTDATA.resolve("regressions/series.mbox")));
    assertTravels(
        new Series(
            series.patches(),
            "[PATCH v2 0/3] \u00e9 =?UTF-8?B?QQ==?= " + "long ".repeat(100) + "end",
            "\"\u00c5 <x>\" <sender@example.invalid>",
            "<cover@example.invalid>",
            Optional.of("0123456789abcdef"),
            series.notices(),
            List.of()));
  }

  @Test
  void aGapIsStoredAndMakesAnotherJob() {
    Series series = PatchReader.read(List.of(TESTDATA.resolve("series/series-with-gap.mbox")));
    Archive archive = new Archive(Storage.open(folder.toString(), Map.of()));
    archive.write("series.json", Submission.of(series));
    Submission stored = archive.read("series.json", Submission.class).orElseThrow();

    assertThat(stored.missing()).containsExactly("2/3");
    assertThat(stored.digest()).isNotEqualTo(Submission.of(Series.of(series.patches())).digest());
  }

  @Test
  void aSeriesThatWasStoredWithoutNoticesOpensUnderItsOldDigest() throws IOException {
    Files.writeString(
        folder.resolve("series.json"),
        """
        {"cover": {"subject": "", "author": "", "message_id": "", "diff": ""},
         "base_commit": "abc", "patches": []}
        """);
    Submission stored =
        new Archive(Storage.open(folder.toString(), Map.of()))
            .read("series.json", Submission.class)
            .orElseThrow();

    assertThat(stored.notices()).isEmpty();
    assertThat(stored.digest()).isEqualTo(Hashing.sha256().hashString("abc\n", UTF_8).toString());
  }

  private void assertTravels(Series series) throws IOException {
    Submission.of(series).writeTo(folder);
    assertThat(PatchReader.read(List.of(folder))).usingRecursiveComparison().isEqualTo(series);
  }
}
