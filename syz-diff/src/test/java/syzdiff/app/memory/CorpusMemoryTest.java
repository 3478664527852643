package syzdiff.app.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorpusMemoryTest {
  @TempDir Path folder;

  @BeforeEach
  void save() throws IOException {
    CorpusMemory memory = new CorpusMemory(List.of(folder));
    memory.remember("getpid()\n", Stream.of("far_away"));
    memory.remember("pipe(0x0)\n", Stream.of("caller", "far_away"));
    memory.remember("eventfd(0x0)\n", Stream.of("caller", "changed"));
    memory.save();
  }

  @Test
  void theNextRunGetsTheClosestProgramsFirst() {
    CorpusMemory.Recalled recalled =
        new CorpusMemory(List.of(folder)).recall(Map.of("changed", 0, "caller", 10));
    assertThat(recalled.near()).containsExactly("eventfd(0x0)\n", "pipe(0x0)\n");
    assertThat(recalled.others()).containsExactly("getpid()\n");
  }

  @Test
  void aDamagedIndexLosesNoProgram() throws IOException {
    Files.writeString(folder.resolve("index.gz"), "damaged");
    assertThat(new CorpusMemory(List.of(folder)).recall(Map.of("changed", 0)).others()).hasSize(3);
  }
}
