package syzdiff.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.apache.james.mime4j.dom.Entity;
import org.apache.james.mime4j.dom.Message;
import org.apache.james.mime4j.dom.Multipart;
import org.apache.james.mime4j.dom.SingleBody;
import org.apache.james.mime4j.dom.address.Mailbox;
import org.apache.james.mime4j.message.DefaultMessageBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.store.AtomicFiles;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.repro.finding.Side;

class MailReportTest {
  private static final String FRAME =
      " a_function_with_a_long_name+0x2c/0x120 drivers/some/deep/folder/file.c:1234 [patched]";
  private static final String CONFIG =
      "CONFIG_CC_VERSION_TEXT=\"gcc (Debian 12.2.0-14) 12.2.0\"\n" + "CONFIG_X=y\n".repeat(1000);

  @TempDir Path workdir;
  private RunResult result;
  private Message mail;
  private final Map<String, byte[]> parts = new HashMap<>();

  @BeforeEach
  void writeAndParse() throws IOException {
    result = SampleRuns.regression(workdir).result();
    Path folder = workdir.resolve("crashes").resolve(result.findings().getFirst().id());
    AtomicFiles.write(folder.resolve("patched_report"), "WARNING: CPU: 0\n" + FRAME + "\n");
    AtomicFiles.write(folder.resolve("repro.c"), "int main(void)\n{\n\treturn 0;\n}\n");
    AtomicFiles.write(RunSetup.kconfig(workdir, Side.PATCHED), CONFIG);
    mail =
        new DefaultMessageBuilder()
            .parseMessage(new ByteArrayInputStream(MailReport.of(result, workdir).getBytes(UTF_8)));
    for (Entity part : ((Multipart) mail.getBody()).getBodyParts()) {
      parts.put(
          Objects.toString(part.getFilename(), "text"),
          ((SingleBody) part.getBody()).getInputStream().readAllBytes());
    }
  }

  private String part(String name) {
    return new String(parts.get(name), UTF_8);
  }

  @Test
  void itRepliesToTheBlamedPatchAndAllWhoGotIt() {
    assertThat(mail.getSubject()).isEqualTo("Re: patch 2");
    assertThat(mail.getHeader().getField("In-Reply-To").getBody()).isEqualTo("<2@example.invalid>");
    assertThat(mail.getHeader().getField("References").getBody())
        .isEqualTo("<0@example.invalid> <2@example.invalid>");
    assertThat(mail.getTo().flatten())
        .map(Mailbox::getAddress)
        .containsExactly("author2@example.invalid");
    assertThat(mail.getCc().flatten())
        .map(Mailbox::getAddress)
        .containsExactly("list2@example.invalid", "sender@example.invalid");
    assertThat(mail.getBcc()).isNull();
  }

  @Test
  void withNoBlameItRepliesToTheSeries() {
    String text = MailReport.of(SampleRuns.run(workdir, List.of(), 1, 1, true).result(), workdir);
    assertThat(text.substring(0, text.indexOf("\n\n")).lines())
        .contains(
            "In-Reply-To: <0@example.invalid>",
            "To: sender@example.invalid",
            "Content-Type: text/plain; charset=UTF-8")
        .noneMatch(line -> line.startsWith("Bcc:"))
        .allMatch(CharMatcher.ascii()::matchesAllOf);
  }

  @Test
  void theTextHasTheWholeReportAndOffersNoTrailer() {
    assertThat(part("text").lines())
        .contains(
            "  " + FRAME, "  compiler: gcc (Debian 12.2.0-14) 12.2.0", "  Reported-by: syz-diff")
        .contains("  syz-diff rerun . " + result.findings().getFirst().id().substring(0, 8))
        .allMatch(line -> line.length() <= 72 || line.startsWith("  "))
        .noneMatch(line -> line.matches("[\\w-]+:.*") || line.endsWith("\\"));
  }

  @Test
  void theReproducersAndTheConfigArriveUnchanged() throws IOException {
    assertThat(part("repro.prog")).isEqualTo(result.findings().getFirst().reproducer().fileText());
    assertThat(part("repro.c")).contains("\n\treturn 0;\n");
    assertThat(new GZIPInputStream(new ByteArrayInputStream(parts.get("config.gz"))))
        .hasContent(CONFIG);
  }

  @Test
  void aMailedPatchKeepsItsRecipientsHoweverMany() {
    List<String> many =
        IntStream.range(0, 60).mapToObj(n -> "maintainer" + n + "@example.invalid").toList();
    String patch =
        "From: a@example.invalid\nTo: \"me@home, A\" <list@example.invalid>\nCc: %s\nSubject: [PATCH] x\n\n--- a/f.c\n+++ b/f.c\n@@ -1 +1 @@\n-a\n+b\n"
            .formatted(String.join(",\n\t", many));
    assertThat(PatchReader.parse("mail", patch.getBytes(UTF_8)).patches().getFirst().recipients())
        .startsWith("list@example.invalid")
        .containsAll(many)
        .hasSize(61);
  }
}
