package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.prog.error.UserException;

/** Diffs, mails and git logs, up to the changed lines of the whole series. */
public final class PatchCheck implements Check<Series> {
  private static final String HUNK = "@@ -10,3 +10,3 @@\n a\n-b\n+B\n c\n";
  private static final String FILE = "--- a/fs/x.c\n+++ b/fs/x.c\n";
  private static final String DIFF = FILE + HUNK;
  private static final String MULTIPART =
      "Subject: x\nContent-Type: multipart/mixed; boundary=b\n\n";

  @Override
  public List<byte[]> seeds() {
    Stream<String> made =
        Stream.of(
            mail("[PATCH v2 2/2] =?UTF-8?q?Zo=C3=AB?=", DIFF)
                + mail("[PATCH v2 1/2] a", DIFF)
                + mail("Re: a", ""),
            MULTIPART
                + "--b\nContent-Transfer-Encoding: quoted-printable\n\n"
                + DIFF
                + "--b\nContent-Type: message/rfc822\n\nSubject: y\n\n"
                + DIFF
                + "--b--\n",
            ("commit abcdef1234\nAuthor: A\nDate:   Thu Jan 1 00:00:00 2026 +0000\n\n    a\n\n"
                    + DIFF)
                .repeat(2),
            "diff --git a/x b/y\ncopy from x\ncopy to y\nindex 12..34\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n",
            gzip(DIFF));
    return Stream.concat(Inputs.readAll(".patch", ".eml", ".mbox"), made)
        .map(Inputs::bytes)
        .toList();
  }

  @Override
  public Series parse(byte[] input) {
    return PatchReader.parse("p", input);
  }

  @Override
  public void verify(Series series) {
    assertThat(series.changedLines().keySet()).allMatch(DiffPaths::staysInTree);
    for (Patch patch : series.patches()) {
      assertThat(parse(patch.diff()).changes().stream().map(FileChange::path))
          .isEqualTo(patch.files().stream().map(FileChange::path).toList());
    }
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageFindingMatch("^(cannot read the patch )?p\\b|Squash");
  }

  @Override
  public List<Shape> shapes() {
    String dashes = "-".repeat(200);
    return List.of(
        Shape.of(
            "100 mails of 300 lines",
            100,
            n ->
                numbered(
                    n,
                    i ->
                        mail(
                            "[PATCH] " + i,
                            ("--- a/fs/" + i + ".c\n+++ b/fs/" + i + ".c\n")
                                + numbered(30, PatchCheck::hunk)))),
        Shape.of("one long line", 1_000_000, n -> DIFF.replace("B", "B".repeat(n))),
        Shape.of("many empty lines added", 100_000, PatchCheck::added),
        Shape.of("many tiny files", 2_000, n -> numbered(n, i -> DIFF.replace("x.c", i + ".c"))),
        Shape.of("many MIME parts", 50, n -> MULTIPART + "--b\n\nx\n".repeat(n) + "--b\n\n" + DIFF),
        Shape.of(
            "near misses of a long MIME boundary",
            500,
            n ->
                MULTIPART.replace("=b", "=" + dashes)
                    + ("x" + dashes).repeat(n)
                    + "\n--"
                    + dashes
                    + "\n\n"
                    + DIFF),
        Shape.of("unfinished encoded words", 10, n -> mail("=?a?q?x".repeat(5000), DIFF).repeat(n)),
        Shape.of("many gzip members", 5_000, n -> gzip("\n").repeat(n) + gzip(DIFF)),
        Shape.refused("gzip of 1 GiB", 64, n -> gzip("\0".repeat(16 << 20)).repeat(n)),
        Shape.refused("gzip of 60 million lines", 60, n -> gzip("\n".repeat(1_000_000)).repeat(n)),
        Shape.refused(
            "a large file changed over and over", 20_000, n -> added(10 * n) + DIFF.repeat(n)));
  }

  private static String hunk(int index) {
    String context = " \tstruct pipe_buffer *buf = &pipe->bufs[tail & mask];\n".repeat(3);
    return "@@ -%d,7 +%d,8 @@\n".formatted(1 + 20 * index, 1 + 21 * index)
        + context
        + "-\treturn -EINVAL;\n+\tret = -EINVAL;\n+\tgoto out;\n"
        + context;
  }

  private static String added(int lines) {
    return FILE + "@@ -1,0 +1," + lines + " @@\n" + "+\n".repeat(lines);
  }

  private static String mail(String subject, String body) {
    return "From git@z Thu Jan  1 00:00:00 1970\nSubject: " + subject + "\n\n" + body + "\n";
  }

  private static String gzip(String text) {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(Inputs.bytes(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return zipped.toString(ISO_8859_1);
  }
}
