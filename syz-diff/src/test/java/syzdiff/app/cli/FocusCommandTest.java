package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class FocusCommandTest {
  private static final Path TESTDATA = Path.of(System.getProperty("syzdiff.testdata"));

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void printsTheChangedLinesAsJson() {
    assertThat(run("focus", "-json", "-patch", TESTDATA.resolve("patches/b64.eml").toString()))
        .isZero();
    assertThat(out.toString().strip())
        .isEqualTo("{\"files\":[{\"path\":\"fs/pipe.c\",\"lines\":[1284]}]}");
  }

  @Test
  void printsRunsOfLinesAsRanges() {
    assertThat(
            run("focus", "-patch", TESTDATA.resolve("regressions/timerfd-clean.patch").toString()))
        .isZero();
    assertThat(out.toString().strip()).isEqualTo("fs/timerfd.c: 478-480");
  }

  @Test
  void saysWhatItNeeds() {
    assertThat(run("focus")).isEqualTo(2);
    assertThat(err.toString()).contains("needs -patch");
  }

  private int run(String... args) {
    return Main.run(new PrintWriter(out), new PrintWriter(err), args);
  }
}
