package syzdiff.kernel.build;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The objects that a few changed source files make stale, by the record {@code .x.o.cmd} that
 * Kbuild keeps of each object's inputs. Make needs longer to find nothing to do in all other
 * folders than to link the kernel.
 *
 * @param objects as Kbuild names them, which shows the folder whose Makefile builds each
 */
record StaleObjects(Path obj, List<String> objects) {
  /** Beyond this, compiling takes so long that the rest does not matter. */
  private static final int MAX_FILES = 200;

  private static final Pattern NEVER_BUILT =
      Pattern.compile("(Documentation|tools/testing|LICENSES)/.*|MAINTAINERS|CREDITS");

  /** Not the build's own tools, nor what it may write headers from. */
  private static final Pattern SOURCE =
      Pattern.compile("(?!scripts/|tools/|.*/tools/|include/uapi/|.*/include/)[^\\s]+\\.[chS]");

  private static final Pattern OBJECT_RECORD = Pattern.compile("(?:saved)?cmd_(\\S+\\.o) :=");

  /**
   * Empty unless the records tell all that the files can affect.
   *
   * @param changed every file of the tree that has changed since the last build in {@code obj}
   */
  static Optional<StaleObjects> of(Path tree, Path obj, List<String> changed) throws IOException {
    List<String> files = changed.stream().filter(f -> !NEVER_BUILT.matcher(f).matches()).toList();
    if (files.isEmpty()
        || files.size() > MAX_FILES
        || !files.stream().allMatch(file -> SOURCE.matcher(file).matches())
        || !files.stream().allMatch(file -> Files.isRegularFile(tree.resolve(file)))) {
      return Optional.empty();
    }
    List<String> objects = new ArrayList<>();
    for (Path record : records(obj)) {
      String text = Files.readString(record, ISO_8859_1);
      if (files.stream().anyMatch(file -> mentions(text, obj, tree.resolve(file)))) {
        Matcher object = OBJECT_RECORD.matcher(text);
        if (!object.lookingAt()) {
          // A generated file, which objects in any folder may include.
          return Optional.empty();
        }
        objects.add(object.group(1));
      }
    }
    return objects.isEmpty() ? Optional.empty() : Optional.of(new StaleObjects(obj, objects));
  }

  /** The folders that make must enter to get to the objects, and to the kernel's version. */
  Set<String> folders() {
    Set<String> folders = new TreeSet<>(List.of(".", "init"));
    for (String object : objects) {
      for (int cut = object.indexOf('/'); cut > 0; cut = object.indexOf('/', cut + 1)) {
        folders.add(object.substring(0, cut));
      }
    }
    return folders;
  }

  /** Whether make did get to each of them. */
  boolean rebuiltSince(FileTime start) throws IOException {
    for (String object : objects) {
      Path file = obj.resolve(object);
      if (!Files.exists(file) || Files.getLastModifiedTime(file).compareTo(start) <= 0) {
        return false;
      }
    }
    return true;
  }

  /** The same file may be named in several ways, such as {@code net/ipv4/../core/dev.h}. */
  private static boolean mentions(String record, Path obj, Path file) {
    String name = "/" + file.getFileName();
    for (int at = record.indexOf(name); at >= 0; at = record.indexOf(name, at + 1)) {
      String path = record.substring(record.lastIndexOf(' ', at) + 1, at + name.length());
      if (obj.resolve(path).normalize().equals(file) || leadsTo(obj.resolve(path), file)) {
        return true;
      }
    }
    return false;
  }

  private static boolean leadsTo(Path link, Path file) {
    try {
      return link.toRealPath().equals(file);
    } catch (IOException e) {
      return false;
    }
  }

  private static List<Path> records(Path obj) throws IOException {
    try (Stream<Path> files =
        Files.find(
            obj,
            Integer.MAX_VALUE,
            (file, stat) -> stat.isRegularFile() && file.toString().endsWith(".cmd"))) {
      return files.toList();
    }
  }
}
