package syzdiff.kernel.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReportParserFuzzTest {
  private static final int ROUNDS = Integer.getInteger("syzdiff.fuzz.rounds", 1000);
  private static final List<String> SPLINTERS =
      List.of(
          "\0", "\r", "\n", "$1", "%F", "\\", "[", "<9>", "+0x", "f".repeat(20), "9".repeat(5000));

  @Test
  void damagedLogsGiveWellFormedReportsOrNone() {
    List<List<String>> logs =
        Logs.all().stream()
            .map(log -> Logs.read(log.file()).lines().toList())
            .map(lines -> lines.subList(Math.max(0, lines.size() - 160), lines.size()))
            .toList();
    int reports = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      Random random = new Random(seed);
      List<String> lines = new ArrayList<>(pick(random, logs));
      for (int edits = 1 + random.nextInt(20); edits > 0 && !lines.isEmpty(); edits--) {
        damage(random, lines, pick(random, pick(random, logs)));
      }
      Optional<Report> parsed = Logs.PARSER.parse(String.join("\n", lines));
      if (parsed.isPresent()) {
        Report report = parsed.get();
        assertThat(report.title()).as("seed %d", seed).matches("[ -~]{1,120}").doesNotContain("%F");
        assertThat(report.text()).as("seed %d", seed).matches("[ -~\t\n]++");
        assertThat(report.corrupted() || BugMatcher.same(report, report, Map.of())).isTrue();
        reports++;
      }
    }
    assertThat(reports).isGreaterThan(ROUNDS / 3);
  }

  private static void damage(Random random, List<String> lines, String foreign) {
    int at = random.nextInt(lines.size());
    String line = lines.get(at);
    int cut = random.nextInt(line.length() + 1);
    switch (random.nextInt(6)) {
      case 0 -> lines.remove(at);
      case 1 -> lines.add(at, foreign);
      case 2 -> Collections.swap(lines, at, random.nextInt(lines.size()));
      case 3 -> lines.set(at, line.substring(0, cut) + foreign);
      case 4 -> lines.set(at, line.substring(0, cut));
      default ->
          lines.set(at, line.substring(0, cut) + pick(random, SPLINTERS) + line.substring(cut));
    }
  }

  private static <T> T pick(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
