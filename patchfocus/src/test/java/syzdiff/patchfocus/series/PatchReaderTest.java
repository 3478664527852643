package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import syzdiff.prog.error.UserException;

class PatchReaderTest {
  private static final Path SAMPLES = Path.of(System.getProperty("syzdiff.testdata"), "patches");
  private static final String HUNK = "@@ -10,3 +10,3 @@\n a\n-b\n+B\n c\n";
  private static final String FIRST = "--- a/fs/x.c\n+++ b/fs/x.c\n" + HUNK;
  private static final String SECOND =
      "--- a/fs/x.c\n+++ b/fs/x.c\n@@ -1,2 +1,4 @@\n p\n+q\n+r\n s\n";

  @TempDir private Path folder;

  static List<Path> samples() throws IOException {
    try (Stream<Path> files = Files.list(SAMPLES)) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void everySampleGivesTheSameLines(Path sample) {
    Series series = PatchReader.read(List.of(sample));

    assertThat(lines(series)).isEqualTo(Map.of("fs/pipe.c", List.of(1284)));
    assertThat(new String(series.patches().getFirst().diff(), UTF_8))
        .startsWith("diff --git a/fs/pipe.c b/fs/pipe.c\n")
        .doesNotContain("\r", "\u001b");
  }

  @Test
  void encodingsAndLostBlanksMakeNoDifference() throws IOException {
    String text =
        Files.readString(SAMPLES.resolve("clean.patch")).replace("head buffer is", "tête is");
    byte[] expected = parse(text).patches().getFirst().diff();

    for (byte[] variant :
        List.of(
            ("\ufeff" + text).getBytes(UTF_8),
            text.getBytes(UTF_16),
            text.getBytes(ISO_8859_1),
            gzip(text.getBytes(UTF_8)),
            text.replace(" \n", "\n").strip().getBytes(UTF_8))) {
      assertThat(PatchReader.parse("p", variant).patches().getFirst().diff()).isEqualTo(expected);
    }
  }

  @Test
  void decodesQuotedPrintableBodiesAndEncodedHeaders() {
    Patch patch =
        parse(
                "From: =?UTF-8?q?Zo=C3=AB?= <z@example.invalid>\nSubject: [PATCH] a long\n title\n"
                    + "Content-Transfer-Encoding: quoted-printable\n\n"
                    + FIRST.replace("+B", "+B =3D=\n 1"))
            .patches()
            .getFirst();

    assertThat(patch.author()).isEqualTo("Zoë <z@example.invalid>");
    assertThat(patch.title()).isEqualTo("a long title");
    assertThat(patch.files().getFirst().hunks().getFirst().newSide()).contains("B = 1");
  }

  @Test
  void aThreadIsSortedAndLosesItsRepliesAndOldVersions() {
    Series series =
        parse(
            mail("[PATCH v2 2/2] second", SECOND + "-- \n2.39.0\n")
                + mail("Re: [PATCH v2 1/2] first", FIRST.replace("x.c", "suggested.c"))
                + mail("[PATCH 1/1] first", FIRST.replace("x.c", "old.c"))
                + mail("[PATCH v2 0/2] cover", "base-commit: 0123456789abcdef\n")
                + mail("[PATCH v2 1/2] first", FIRST));

    assertThat(series.patches()).extracting(Patch::title).containsExactly("first", "second");
    assertThat(series.subject()).isEqualTo("[PATCH v2 0/2] cover");
    assertThat(series.baseCommit()).hasValue("0123456789abcdef");
    assertThat(lines(series)).isEqualTo(Map.of("fs/x.c", List.of(2, 3, 13)));
  }

  @Test
  void aGitLogIsAppliedOldestFirst() {
    String commit = "commit abcdef1234\nAuthor: A <a@example.invalid>\n\n    %s\n\n%s\n";

    assertThat(
            parse(commit.formatted("second", SECOND) + commit.formatted("first", FIRST)).patches())
        .extracting(Patch::title)
        .containsExactly("first", "second");
  }

  @Test
  void aFolderIsReadInNumericOrderOrAsQuiltListsIt() throws IOException {
    Files.writeString(folder.resolve("2.patch"), FIRST);
    Files.writeString(folder.resolve("10.patch"), SECOND);
    assertThat(lines(PatchReader.read(List.of(folder)))).containsValue(List.of(2, 3, 13));

    Files.writeString(folder.resolve("series"), "# order\n10.patch -p1\n2.patch\n");
    assertThat(lines(PatchReader.read(List.of(folder)))).containsValue(List.of(2, 3, 11));
  }

  @Test
  void linesFollowRenamesAndEveryKindOfFileIsListed() throws IOException {
    String kinds = Files.readString(SAMPLES.resolveSibling("parsers/kinds.patch"));
    assertThat(lines(parse(FIRST + kinds)))
        .isEqualTo(
            Map.of(
                "fs/y.c", List.of(11),
                "fs/café.c", List.of(1),
                "fs/old name.c", List.of(),
                "logo.gif", List.of()));
  }

  @Test
  void aLineThatALaterPatchRemovesLeavesItsNeighbours() {
    Series series = parse(FIRST + "--- a/fs/x.c\n+++ b/fs/x.c\n@@ -10,3 +10,2 @@\n a\n-B\n c\n");

    assertThat(series.changedLines().get("fs/x.c"))
        .containsExactly(new ChangedLine(10, "a", false), new ChangedLine(11, "c", false));
  }

  @ParameterizedTest
  @CsvSource({
    "fs/x.c.orig, fs/x.c, fs/x.c",
    "fs/x.c, fs/x.c.new, fs/x.c",
    "linux.orig/fs/x.c, linux/fs/x.c, fs/x.c",
    "../old/net/core/x.c, ./net/core/x.c, net/core/x.c",
    "/usr/src/linux/fs/x.c.orig, /usr/src/linux/fs/x.c, fs/x.c",
    "a/Makefile, b/Makefile, Makefile"
  })
  void findsThePathBehindAnyPrefix(String oldName, String newName, String path) {
    assertThat(lines(parse("--- " + oldName + "\n+++ " + newName + "\n" + HUNK)))
        .containsOnlyKeys(path);
  }

  @Test
  void refusesPathsThatLeaveTheTree() {
    for (String path : List.of("../../x", "fs/../../x", ".git/config")) {
      assertRefused("--- a/%s\n+++ b/%s\n".formatted(path, path) + HUNK, "not a file inside");
    }
    assertRefused("diff --git a/x b/y\nrename from x\nrename to /y\n", "not a file inside");
  }

  @Test
  void namesTheCauseOfARefusal() {
    assertRefused("Just words.\n", "no hunks");
    assertRefused(FIRST.replace("+B\n c\n", ""), "ends in the middle");
    assertRefused(FIRST.replace("+B", "+B\nwrapped"), "line 7");
    assertRefused("diff --cc fs/x.c\n", "merge");
    assertRefused(mail("[PATCH] x", "").repeat(PatchReader.MAX_MESSAGES + 1), "limit");
    assertThatThrownBy(() -> PatchReader.read(List.of(folder.resolve("absent"))))
        .hasMessageContaining("does not exist");
  }

  @Test
  void refusesWhatInflatesPastTheLimit() throws IOException {
    byte[] large = gzip(new byte[PatchReader.MAX_BYTES + 1]);

    assertThatThrownBy(() -> PatchReader.parse("p", large)).hasMessageContaining("64 MiB");
  }

  @Test
  void hunksAreFoundAtAnOffsetInThePatchedTree() throws IOException {
    Path file = Files.createDirectories(folder.resolve("fs")).resolve("x.c");
    Series series = parse(FIRST + SECOND);

    Files.writeString(file, "0\np\nq\nr\ns\n" + "0\n".repeat(20) + "a\nB\nc\n");
    assertThat(lines(series.locatedIn(folder))).containsValue(List.of(3, 4, 27));

    Files.writeString(file, "p\nq\nr\ns\na\nb\nc\n");
    assertThatThrownBy(() -> series.locatedIn(folder)).hasMessageContaining("not applied");

    Files.writeString(file, "something else\n");
    assertThatThrownBy(() -> series.locatedIn(folder)).hasMessageContaining("does not match");
  }

  private static void assertRefused(String text, String reason) {
    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(reason);
  }

  private static String mail(String subject, String body) {
    return "From git@z Thu Jan  1 00:00:00 1970\nSubject: " + subject + "\n\n" + body + "\n";
  }

  private static Series parse(String text) {
    return PatchReader.parse("p", text.getBytes(UTF_8));
  }

  private static Map<String, List<Integer>> lines(Series series) {
    return Map.copyOf(
        Maps.transformValues(
            series.changedLines(), all -> all.stream().map(ChangedLine::line).toList()));
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(bytes);
    }
    return zipped.toByteArray();
  }
}
