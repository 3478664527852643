package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;

/** One run of the command line, in this process. */
record Invocation(int exitCode, String out, String err) {
  static final Path TESTDATA = Path.of(System.getProperty("syzdiff.testdata"));

  static Invocation of(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    int exitCode = Main.run(new PrintWriter(out), new PrintWriter(err), words);
    return new Invocation(exitCode, out.toString(), err.toString());
  }

  static Path regression(String file) {
    return TESTDATA.resolve("regressions").resolve(file);
  }

  /** Asserts exit code 2 and one message, with no stack trace, that has these words. */
  void assertError(String... words) {
    assertThat(exitCode).as(err).isEqualTo(2);
    assertThat(err)
        .containsOnlyOnce("syz-diff: ")
        .contains(words)
        .doesNotContain("\tat ", "Exception");
  }
}
