package syzdiff.patchfocus.source;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** A kernel's source tree, which may be absent: a missing file reads as empty. Thread-safe. */
public final class SourceTree {
  private final Path root;
  private final Map<String, List<String>> replaced;
  private final Map<String, CFile> parsed = new ConcurrentHashMap<>();

  public SourceTree(Path root) {
    this(root, Map.of());
  }

  private SourceTree(Path root, Map<String, List<String>> replaced) {
    this.root = root;
    this.replaced = replaced;
  }

  /** The tree on disk, with other lines in some of its files. */
  @Internal
  public SourceTree with(Map<String, List<String>> texts) {
    return new SourceTree(root, Map.copyOf(texts));
  }

  @Internal
  public boolean has(String path) {
    List<String> lines = replaced.get(path);
    return lines == null ? Files.isRegularFile(root.resolve(path)) : !lines.isEmpty();
  }

  public Path root() {
    return root;
  }

  /** The whole file, with one char for each byte. */
  public String text(String path) {
    List<String> lines = replaced.get(path);
    return lines == null ? slurp(root.resolve(path)) : String.join("\n", lines);
  }

  public List<String> lines(String path) {
    List<String> lines = replaced.get(path);
    return lines == null ? read(root.resolve(path)) : lines;
  }

  public CFile file(String path) {
    return parsed.computeIfAbsent(path, key -> new CFile(lines(key)));
  }

  /** The options that the Makefiles require for a file, outermost first. */
  public List<String> buildOptions(String path, Kconfig config) {
    return new Kbuild(this, config).options(path);
  }

  static List<String> read(Path file) {
    String text = slurp(file);
    return text.isEmpty() ? List.of() : Arrays.asList(text.split("\n"));
  }

  private static String slurp(Path file) {
    try {
      return Files.isRegularFile(file) ? Files.readString(file, StandardCharsets.ISO_8859_1) : "";
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e, e);
    }
  }
}
