package syzdiff.app.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.SampleRuns;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

/** What GitHub asks of a SARIF file before it takes any of it. */
class SarifReportTest {
  private static JsonNode results(RunSnapshot run) throws IOException {
    return new ObjectMapper().readTree(SarifReport.of(run)).at("/runs/0/results");
  }

  @ParameterizedTest
  @CsvSource({
    "fs/pipe.c:1284:3: error: expected expression, 1, fs/pipe.c, 1284",
    "./include/linux/fs.h:7:1: error: unknown type, 1, include/linux/fs.h, 7",
    "pipe.c:(.text+0x1c): undefined reference to f, 1, fs/file0.c, 1",
    "/usr/include/elf.h:9:2: error: in a host tool, 1, fs/file0.c, 1",
    "make: *** No rule to make target, 0, Makefile, 1"
  })
  void aBuildFailureAlwaysHasALocation(String error, int changedFiles, String path, int line)
      throws IOException {
    Finding failure =
        Finding.builder(FindingKind.BUILD_FAILURE, "build failure: " + error, 0)
            .status(Status.PATCHED_ONLY, "It does not build.", 0.0)
            .build();
    JsonNode place =
        results(SampleRuns.run(Path.of("work"), List.of(failure), changedFiles, 1, true))
            .at("/0/locations/0/physicalLocation");
    assertThat(place.at("/artifactLocation/uri").asText()).isEqualTo(path);
    assertThat(place.at("/region/startLine").asInt()).isEqualTo(line);
  }

  @Test
  void aHugePatchStaysWithinTheLimitAndKeepsItsFinding() throws IOException {
    List<Finding> bug = List.of(SampleRuns.finding("WARNING in f", Status.PATCHED_ONLY));
    JsonNode results = results(SampleRuns.run(Path.of("work"), bug, 1, 26_000, true));
    assertThat(results.size()).isEqualTo(25_000);
    assertThat(results.at("/0/level").asText()).isEqualTo("error");
  }
}
