package syzdiff.cluster.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.Lineage;
import syzdiff.cluster.job.State;
import syzdiff.cluster.storage.Storage;

class IndexTest {
  @TempDir Path folder;

  private static Entry entry(String id, String text, State state, long millis) {
    Job job = new Job(id, "net", text, text, new Lineage("", 1), List.of(), 1000, 1);
    return new Entry(job, "run", state, text, state != State.RUNNING, millis);
  }

  private Index index() {
    return new Index(new Archive(Storage.open(folder.toString(), Map.of())));
  }

  @Test
  void listsTheLastStateOfEachJobWhicheverWorkerWroteIt() throws IOException {
    Index one = index();
    Index other = index();
    one.add(entry("a", "first", State.RUNNING, 1));
    other.add(entry("b", "second", State.RUNNING, 2));
    other.add(entry("b", "second", State.CLEAN, 2));
    one.add(entry("a", "first", State.REGRESSION, 3));

    assertThat(other.latest())
        .extracting(Entry::state)
        .containsExactly(State.REGRESSION, State.CLEAN);
    assertThat(Files.readString(folder.resolve(Index.PAGE)))
        .containsSubsequence("href=\"jobs/a/run/report/report.html\">first<", ">second<")
        .contains("1 clean, 1 regression.");
  }

  @Test
  void textFromAMailStaysText() throws IOException {
    index().add(entry("a", "<script>\"{{rows}}$1\u202e", State.CLEAN, 1));
    assertThat(Files.readString(folder.resolve(Index.PAGE)))
        .contains("&lt;script&gt;&quot;{{rows}}$1?")
        .doesNotContain("<script", "\u202e");
  }
}
