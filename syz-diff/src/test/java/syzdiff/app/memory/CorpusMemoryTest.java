package syzdiff.app.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
  void foldersThatNumberManyFunctionsDifferentlyAreMerged(@TempDir Path other) throws IOException {
    CorpusMemory memory = new CorpusMemory(List.of(other));
    memory.remember("sync()\n", IntStream.range(0, 1000).mapToObj(i -> "f" + i));
    memory.remember("pause()\n", Stream.of("f0", "f255", "f999"));
    memory.save();
    CorpusMemory merged = new CorpusMemory(List.of(folder, other));
    merged.forget("getpid()\n");
    merged.save();

    CorpusMemory again = new CorpusMemory(List.of(folder));
    assertThat(again.recall(Map.of("f255", 1, "changed", 0)).near())
        .containsExactly("eventfd(0x0)\n", "sync()\n", "pause()\n");
    assertThat(again.recall(Map.of("f998", 0)).others())
        .containsExactlyInAnyOrder("eventfd(0x0)\n", "pipe(0x0)\n", "pause()\n");
  }

  @Test
  void onlyALargeCorpusWaitsForMoreThanOneNewProgram() throws IOException {
    CorpusMemory memory = new CorpusMemory(List.of(folder));
    memory.remember("sync()\n", Stream.of());
    assertThat(memory.worthSaving()).isTrue();
    IntStream.range(0, 1000).forEach(i -> memory.remember("close(" + i + ")\n", Stream.of()));
    memory.save();
    memory.remember("pause()\n", Stream.of());
    assertThat(memory.worthSaving()).isFalse();
  }

  @Test
  void aDamagedIndexLosesNoProgram() throws IOException {
    Files.writeString(folder.resolve("index.gz"), "damaged");
    assertThat(new CorpusMemory(List.of(folder)).recall(Map.of("changed", 0)).others()).hasSize(3);
  }
}
