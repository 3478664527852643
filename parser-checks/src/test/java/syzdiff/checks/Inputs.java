package syzdiff.checks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes inputs out of the test data and of patterns. A text has one char for each byte. */
public final class Inputs {
  public static final Path TESTDATA = Path.of(System.getProperty("syzdiff.testdata"));

  private Inputs() {}

  public static String read(String name) {
    try {
      return Files.readString(TESTDATA.resolve(name), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The files of the test data whose names end in one of the suffixes. */
  public static Stream<String> readAll(String... suffixes) {
    try (Stream<Path> files = Files.walk(TESTDATA)) {
      List<String> names =
          files.map(file -> TESTDATA.relativize(file).toString()).sorted().toList();
      return names.stream()
          // A workdir holds what syz-diff writes, such as a mail with no patch.
          .filter(name -> !name.startsWith("released/"))
          .filter(name -> Stream.of(suffixes).anyMatch(name::endsWith))
          .map(Inputs::read);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The pieces for 0 up to but excluding {@code count}, joined. */
  public static String numbered(int count, IntFunction<String> piece) {
    return IntStream.range(0, count).mapToObj(piece).collect(Collectors.joining());
  }

  public static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  public static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
