package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class TitleCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int title(String log) {
    Path file = Path.of(System.getProperty("syzdiff.testdata"), "console", log);
    return Main.run(new PrintWriter(out), new PrintWriter(err), "title", file.toString());
  }

  @Test
  void printsTheTitleAlone() {
    assertThat(title("bug.log")).isZero();
    assertThat(out).hasToString("kernel BUG in lkdtm_BUG\n");
  }

  @Test
  void printsNothingForAQuietLog() {
    assertThat(title("nothing.log")).isZero();
    assertThat(out.toString()).isEmpty();
  }

  @Test
  void aMissingLogIsAnError() {
    assertThat(title("absent.log")).isEqualTo(2);
    assertThat(err.toString()).contains("absent.log does not exist");
  }
}
