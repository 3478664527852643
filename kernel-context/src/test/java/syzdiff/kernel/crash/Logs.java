package syzdiff.kernel.crash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The console logs among the test data. */
final class Logs {
  private Logs() {}

  static final ReportParser PARSER = new ReportParser(CrashFilters.NONE);

  /** An empty title means that the log has no crash. */
  record Titled(String file, String title) {}

  static String read(String name) {
    try {
      return Files.readString(
          Path.of(System.getProperty("syzdiff.testdata"), "console", name), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Report report(String name) {
    return PARSER.parse(read(name)).orElseThrow();
  }

  /** Logs of real kernels, and in composed/ those written from the kernel's format strings. */
  static List<Titled> all() {
    return Stream.of("", "composed/")
        .flatMap(folder ->
            read(folder + "titles.tsv")
                .lines()
                .map(line -> line.split("\t", -1))
                .map(fields -> new Titled(folder + fields[0], fields[1])))
        .toList();
  }
}
