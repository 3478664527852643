package syzdiff.patchfocus.series;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;

/** The patch files of a folder, in the order in which they apply. */
final class PatchFolder {
  private static final Pattern PATCH_NAME =
      Pattern.compile("(?i)[^.].*\\.(patch|diff|eml|mbox|mbx|txt)(\\.gz)?");
  private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");

  private static final int MAX_SERIES_BYTES = 1 << 20;

  private PatchFolder() {}

  static List<Path> list(Path folder) throws IOException {
    Path quilt = folder.resolve("series");
    if (Files.isRegularFile(quilt)) {
      if (Files.size(quilt) > MAX_SERIES_BYTES) {
        throw new UserException(quilt + " is over 1 MiB, so it is not a list of patches.");
      }
      try (Stream<String> lines = Files.lines(quilt, StandardCharsets.ISO_8859_1)) {
        return lines
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .map(line -> folder.resolve(line.split("\\s")[0]))
            .toList();
      } catch (InvalidPathException e) {
        throw new UserException(quilt + " is not a list of patches: " + e.getReason() + ".", e);
      }
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> PATCH_NAME.matcher(file.getFileName().toString()).matches())
          .filter(Files::isRegularFile)
          .sorted(Comparator.comparing(PatchFolder::sortKey))
          .toList();
    }
  }

  /** Pads numbers, so that 2.patch comes before 10.patch. */
  private static String sortKey(Path file) {
    return DIGITS
        .matcher(file.getFileName().toString())
        .replaceAll(digits -> "0".repeat(18 - digits.group().length()) + digits.group());
  }
}
