package syzdiff.app.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunSnapshot;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;

/** A workdir that the first release wrote must open with nothing lost. */
class ReleasedWorkdirTest {
  private static final Path SAMPLE =
      Path.of(System.getProperty("syzdiff.testdata"), "released", "workdir");
  private static final JsonMapper JSON = new JsonMapper();

  @TempDir Path root;

  @BeforeEach
  void copySample() throws IOException {
    try (Stream<Path> files = Files.walk(SAMPLE)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = root.resolve(SAMPLE.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }

  private JsonNode stored(String name) throws IOException {
    return JSON.readTree(SAMPLE.resolve(name).toFile());
  }

  /** Fields may have been added since, but none may be lost or changed. */
  private void assertKeeps(String name, Object opened) throws IOException {
    assertKeeps(name, stored(name), JSON.readTree(ResultFiles.json(opened)));
  }

  private static void assertKeeps(String path, JsonNode stored, JsonNode opened) {
    if (stored.isObject()) {
      stored
          .properties()
          .forEach(field ->
              assertKeeps(
                  path + "." + field.getKey(), field.getValue(), opened.path(field.getKey())));
    } else if (stored.isArray()) {
      assertThat(opened.size()).as(path).isEqualTo(stored.size());
      for (int i = 0; i < stored.size(); i++) {
        assertKeeps(path + "." + i, stored.get(i), opened.get(i));
      }
    } else {
      assertThat((Object) opened).as(path).isEqualTo(stored);
    }
  }

  @Test
  void itsFindingOpensWithAllItsFiles() throws IOException {
    try (Workdir workdir = Workdir.open(root, stored("store.json").path("kernel_pair").asText())) {
      assertThat(workdir.load()).map(Finding::kind).containsExactly(FindingKind.CRASH);
      Finding finding = workdir.load().getFirst();
      String folder = "crashes/" + finding.id() + "/";
      assertKeeps(folder + "finding.json", finding);
      for (String name : finding.files()) {
        assertThat(workdir.readFile(finding.id(), name))
            .contains(Files.readString(SAMPLE.resolve(folder + name)));
      }
    }
    assertThat(root.resolve("archive")).doesNotExist();
  }

  @Test
  void itsResultAndDetailsOpen() throws IOException {
    RunSnapshot snapshot = ResultFiles.read(root);

    assertKeeps("result.json", snapshot.result());
    assertKeeps("details.json", snapshot.details());
    assertThat(snapshot.result().findings()).map(Finding::kind).containsExactly(FindingKind.CRASH);
  }

  @Test
  void itsCorpusOpensWithEveryProgramIndexed() throws IOException {
    CorpusMemory memory = new CorpusMemory(List.of(CorpusMemory.folderIn(root)));

    assertThat(memory.recall(Map.of()).others()).hasSize(10).allMatch(text -> text.contains("("));
    assertThat(memory.recall(Map.of("unix_create", 0)).near())
        .isNotEmpty()
        .allMatch(text -> text.contains("socket"));
    assertThat(memory.recall(indexedFunctions()).near()).hasSize(10);
  }

  /** The names at the head of index.gz, each at distance 0. */
  private static Map<String, Integer> indexedFunctions() throws IOException {
    Map<String, Integer> functions = new HashMap<>();
    try (var in =
        new DataInputStream(
            new GZIPInputStream(Files.newInputStream(SAMPLE.resolve("learnt/index.gz"))))) {
      assertThat(in.readInt()).as("the format").isEqualTo(2);
      for (int count = in.readInt(); count > 0; count--) {
        functions.put(in.readUTF(), 0);
      }
    }
    return functions;
  }
}
