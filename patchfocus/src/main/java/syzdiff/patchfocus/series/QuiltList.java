package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.encoding.SavedText;
import syzdiff.prog.error.UserException;

/**
 * A quilt {@code series} file. Its comments can carry a series' notices and gaps, so that a series
 * that is written out and read again still has them.
 *
 * @param names of the patch files, in order
 */
@Internal
public record QuiltList(List<String> names, List<String> notices, List<String> missing) {
  static final String FILE_NAME = "series";

  private static final String NOTICE = "# syz-diff notice: ";
  private static final String MISSING = "# syz-diff missing: ";
  private static final int MAX_BYTES = 1 << 20;

  static QuiltList read(Path folder) throws IOException {
    Path file = folder.resolve(FILE_NAME);
    if (Files.size(file) > MAX_BYTES) {
      throw new UserException(file + " is over 1 MiB, so it is not a list of patches.");
    }
    List<String> lines =
        SavedText.decode(Files.readAllBytes(file)).lines().map(String::strip).toList();
    return new QuiltList(
        lines.stream()
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .map(line -> name(file, line))
            .toList(),
        values(lines, NOTICE),
        values(lines, MISSING));
  }

  public void writeTo(Path folder) throws IOException {
    Stream<String> lines =
        Stream.of(
                notices.stream().map(NOTICE::concat),
                missing.stream().map(MISSING::concat),
                names.stream())
            .flatMap(part -> part.map(line -> CharMatcher.anyOf("\r\n").replaceFrom(line, ' ')));
    Files.write(
        folder.resolve(FILE_NAME), (String.join("\n", lines.toList()) + "\n").getBytes(UTF_8));
  }

  private static String name(Path file, String line) {
    List<String> words = List.of(line.split("\\s+"));
    if (words.stream().takeWhile(word -> !word.startsWith("#")).anyMatch("-R"::equals)) {
      throw new UserException(
          "%s: %s is to be applied in reverse (-R). Write it as a forward patch."
              .formatted(file, words.getFirst()));
    }
    return words.getFirst();
  }

  private static List<String> values(List<String> lines, String prefix) {
    return lines.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }
}
