package syzdiff.app.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import syzdiff.app.result.SampleRuns;

class ReportsTest {
  @TempDir Path workdir;

  @BeforeEach
  void write() throws IOException {
    Reports.write(workdir, SampleRuns.regression(workdir));
  }

  private String read(String name) throws IOException {
    return Files.readString(workdir.resolve(name));
  }

  @Test
  void everyFormNamesTheGuiltyPatchAndHoldsNoEscapeCharacter() throws IOException {
    for (String name :
        List.of("report.md", "report.eml", "report.sarif", "junit.xml", "patchwork.json")) {
      assertThat(read(name)).as(name).contains("patch 2/3").doesNotContain("\033");
    }
    assertThat(Summary.of(SampleRuns.regression(workdir).result()))
        .startsWith("patched-only: WARNING in")
        .contains(
            "patch 2/3", "fs/file0.c:2,3 not built, needs CONFIG_X", "could not detect: data races")
        .doesNotContain("\033");
  }

  @Test
  void markdownKeepsUntrustedTextInert() throws IOException {
    String outsideCode = read("report.md").replaceAll("(?ms)^(`{3,})text$.*?^\\1$", "");
    assertThat(outsideCode).doesNotContainPattern("(?<!\\\\)[<`\\[]").doesNotContain("@all");
    assertThat(read("report.md")).contains("````text\nwrite(");
  }

  @Test
  void sarifPointsAtTheChangedFrame() throws IOException {
    JsonNode result = new ObjectMapper().readTree(read("report.sarif")).at("/runs/0/results/0");
    assertThat(result.get("level").asText()).isEqualTo("error");
    JsonNode place = result.at("/locations/0/physicalLocation");
    assertThat(place.at("/artifactLocation/uri").asText()).isEqualTo("fs/a%20b.c");
    assertThat(place.at("/region/startLine").asInt()).isEqualTo(12);
  }

  @Test
  void junitIsWellFormedAndFails() throws Exception {
    Document xml =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(workdir.resolve("junit.xml").toFile());
    assertThat(xml.getElementsByTagName("failure").getLength()).isEqualTo(2);
    assertThat(xml.getElementsByTagName("img").getLength()).isZero();
  }
}
