package syzdiff.repro.loop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

class ReleasedFactsTest {
  @Test
  void theFactsThatTheFirstReleaseStoredOpenWholeAndGiveTheSameRuling() throws Exception {
    Finding finding =
        Finding.builder(FindingKind.CRASH, "KASAN: null-ptr-deref Read in unix_getname", 0).build();
    Path folder =
        Path.of(System.getProperty("syzdiff.testdata"), "released/workdir/crashes", finding.id());
    Fakes fakes = new Fakes();
    for (String name : List.of("facts.json", "patched_crash_log")) {
      fakes.findings.writeFile(finding.id(), name, Files.readString(folder.resolve(name)));
    }
    fakes.findings.put(finding);
    JsonMapper json = new JsonMapper();

    ObjectNode opened = json.valueToTree(Case.storedFacts(fakes.findings, finding).orElseThrow());
    opened.remove(List.of("reachUnknown", "unexplained"));
    assertThat(json.readTree(opened.toString()))
        .isEqualTo(json.readTree(folder.resolve("facts.json").toFile()));

    ReproLoop.start(fakes.lab(), true).close();
    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(fakes.only().reason())
        .isEqualTo(json.readTree(folder.resolve("finding.json").toFile()).path("reason").asText());
  }
}
