package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.prog.corpusdb.CorpusDb;

class CallsAndCorpusCommandsTest {
  @TempDir Path folder;

  private record Outcome(int code, List<String> lines, String errors) {}

  private static Outcome run(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Arrays.stream(args).map(Object::toString).toArray(String[]::new);
    int code = Main.run(new PrintWriter(out), new PrintWriter(err), words);
    return new Outcome(code, out.toString().lines().toList(), err.toString());
  }

  @Test
  void callsListsTheBundledCallsAndAnAuthorsOwn() throws IOException {
    Files.writeString(folder.resolve("new.txt"), "close$twice(fd fd) (novel)");
    Outcome outcome = run("calls", "--descriptions", folder);
    assertThat(outcome.code()).isZero();
    assertThat(outcome.lines()).hasSizeGreaterThan(400).contains("close", "close$twice").isSorted();
    assertThat(outcome.errors()).contains("new.txt:1:21: unknown call attribute novel");
  }

  @Test
  void brokenDescriptionsGiveTheirPlaceAndExitCode2() throws IOException {
    Files.writeString(folder.resolve("new.txt"), "close$twice(fd fdd)");
    Outcome outcome = run("calls", "-descriptions", folder);
    assertThat(outcome.code()).isEqualTo(2);
    assertThat(outcome.errors()).contains("new.txt:1:16: unknown type fdd");
  }

  @Test
  void aCorpusIsPackedListedAndUnpacked() throws IOException {
    String program = "r0 = eventfd(0x0)\nclose(r0)\n";
    Path programs = Files.createDirectory(folder.resolve("in"));
    Files.writeString(programs.resolve("one"), program);
    Path corpus = folder.resolve("corpus.db");
    assertThat(run("corpus", "pack", programs, corpus).code()).isZero();
    assertThat(run("corpus", "list", corpus).lines())
        .containsExactly(CorpusDb.key(program) + " eventfd close");
    assertThat(run("corpus", "unpack", corpus, folder.resolve("out")).code()).isZero();
    assertThat(folder.resolve("out").resolve(CorpusDb.key(program))).hasContent(program);
  }

  @Test
  void aTruncatedCorpusIsListedWithAWarning() throws IOException {
    Path corpus = folder.resolve("corpus.db");
    CorpusDb.write(corpus, 5, List.of("sync()\n", "getpid()\n"));
    Files.write(corpus, Arrays.copyOf(Files.readAllBytes(corpus), (int) Files.size(corpus) - 1));
    Outcome outcome = run("corpus", "list", corpus);
    assertThat(outcome.lines()).hasSize(1);
    assertThat(outcome.errors()).contains("cut off or damaged");
  }

  @Test
  void misuseGivesExitCode2() {
    assertThat(run("corpus").code()).isEqualTo(2);
    Outcome missing = run("corpus", "list", folder.resolve("none.db"));
    assertThat(missing.code()).isEqualTo(2);
    assertThat(missing.errors()).contains("none.db does not exist");
  }
}
