package syzdiff.cluster.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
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

  private void assertTravels(Series series) throws IOException {
    Submission.of(series).writeTo(folder);
    assertThat(PatchReader.read(List.of(folder))).usingRecursiveComparison().isEqualTo(series);
  }
}
