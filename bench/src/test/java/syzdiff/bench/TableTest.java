package syzdiff.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableTest {
  @TempDir Path folder;

  @Test
  void aRowAppearsOnceItHasAFigure() throws IOException {
    new Results(folder).store("throughput", Map.of("fuzzing", 75.0));
    assertThat(table()).contains("| Ten calls, programs/s | - | 75 |").doesNotContain("C loop");

    new Results(folder).store("peer-throughput", Map.of("programs", 8.0));
    new Results(folder).store("ceiling", Map.of("vfork", 100.0));
    assertThat(table()).contains("| Ten calls, programs/s | 8 | 75 |", "vfork loop | 8 | 75 |");
  }

  @Test
  void upstreamsWaitStandsApartFromItsTimeToAVerdict() throws IOException {
    new Results(folder).store("peer-a", Map.of("fuzzed", 200.0));
    new Results(folder).store("peer-b", Map.of("crash", 40.0, "waited", 740.0, "verdict", 300.0));
    assertThat(table())
        .contains("| none in 200 |", "without the wait | 300 |", "before reproducing | 740 |");
  }

  private String table() {
    return Table.of(new Results(folder), List.of("a", "b"));
  }
}
