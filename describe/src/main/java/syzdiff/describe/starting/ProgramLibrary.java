package syzdiff.describe.starting;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.encoding.BundledText;

/**
 * The starting programs among this package's resources. A file has paragraphs: one that starts with
 * {@code paths:} names the kernel's files and folders that the programs after it exercise, and each
 * other one is a {@link ProgramOutline} under a comment.
 */
final class ProgramLibrary {
  private static final String PATHS = "paths:";

  record Entry(List<String> paths, String outline) {}

  private ProgramLibrary() {}

  /** The programs that need no disk image. */
  static List<Entry> all() {
    return resource("programs/index").lines().flatMap(file -> read(file).stream()).toList();
  }

  static List<Entry> read(String file) {
    List<Entry> entries = new ArrayList<>();
    List<String> paths = List.of();
    for (String paragraph : resource("programs/" + file).split("\n\n")) {
      if (paragraph.startsWith(PATHS)) {
        paths = List.of(paragraph.substring(PATHS.length()).strip().split("\\s+"));
      } else {
        entries.add(new Entry(paths, paragraph.strip() + "\n"));
      }
    }
    return entries;
  }

  static String resource(String name) {
    return BundledText.of(ProgramLibrary.class, name);
  }
}
