package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.prog.error.UserException;

class PatchLimitsTest {
  private static final String FILE = "--- a/x.c\n+++ b/x.c\n";
  private static final String DIFF = FILE + "@@ -1 +1 @@\n-a\n+b\n";

  @TempDir private Path folder;

  @Test
  void tooManyLinesAreRefusedEvenInAnEncodedBody() {
    String lines = "\n".repeat(PatchReader.MAX_LINES + 1);
    assertRefused(DIFF + lines, "limit of 2000000 lines");
    assertRefused(
        "Subject: x\nContent-Transfer-Encoding: base64\n\n"
            + Base64.getEncoder().encodeToString(lines.getBytes(ISO_8859_1)),
        "limit of 2000000 lines");
  }

  @Test
  void overlongPathsAndBoundariesAreRefused() {
    assertRefused(DIFF.replace("x.c", "x".repeat(5000)), "longer than the limit of 4096");
    assertRefused(
        "Content-Type: multipart/mixed; boundary=" + "b".repeat(201) + "\n\n" + DIFF,
        "over 200 characters");
  }

  @Test
  void tooManySeriesAreRefused() {
    String mail = "From git@z Thu Jan  1 00:00:00 1970\nSubject: [PATCH 1/2] x\n\n" + DIFF;
    assertRefused(mail.repeat(Revisions.MAX_COMPARED + 1), "limit of 500 series");
  }

  @Test
  void anOverlongSubjectIsCut() {
    Series series = parse("Subject: " + "=?a?q?x".repeat(5000) + "\n\n" + DIFF);
    assertThat(series.subject()).hasSizeBetween(1000, MailDecoder.MAX_VALUE_LENGTH);
  }

  @Test
  void aRunOfEmptyGzipMembersIsRefused() throws IOException {
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    new GZIPOutputStream(member).close();
    assertRefused(member.toString(ISO_8859_1).repeat(50_000), "empty gzip members");
  }

  @Test
  void aLargeFileThatIsChangedOverAndOverIsRefused() {
    assertRefused(
        FILE + "@@ -0,0 +1,10000 @@\n" + "+\n".repeat(10_000) + DIFF.repeat(1001), "Squash them");
  }

  @Test
  void theSearchForAHunkThatNearlyMatchesEverywhereIsGivenUp() throws IOException {
    String line = "x".repeat(1000) + "\n";
    Files.writeString(folder.resolve("x.c"), "y\n".repeat(1_000_000));
    Series series = parse(FILE + "@@ -1 +1 @@\n-" + line + "+z" + line);
    assertThatThrownBy(() -> series.locatedIn(folder)).hasMessageContaining("limit of 1 GiB");
  }

  @Test
  void aSeriesFileThatListsNoPatchesIsRefused() throws IOException {
    for (String text : List.of("a\0b\n", "#".repeat(2 << 20))) {
      Files.writeString(folder.resolve("series"), text);
      assertThatThrownBy(() -> PatchReader.read(List.of(folder)))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("not a list of patches");
    }
  }

  private static void assertRefused(String text, String reason) {
    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(reason);
  }

  private static Series parse(String text) {
    return PatchReader.parse("p", text.getBytes(ISO_8859_1));
  }
}
