package syzdiff.app.store;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingStore;

/** A run's working directory, locked until it is closed. docs/verdicts.md has the layout. */
public final class Workdir implements FindingStore, AutoCloseable {
  /** Raise it when an older version would misread what this one writes. */
  static final int FORMAT = 1;

  private static final Logger log = LoggerFactory.getLogger(Workdir.class);
  private static final String STAMP = "store.json";

  /** What speaks of one pair of kernels. The corpus does not: it is of use to the next pair. */
  private static final List<String> VERDICT_ENTRIES =
      List.of(
          CrashFolders.NAME,
          "result.json",
          "details.json",
          "report.html",
          "report.md",
          "report.eml",
          "report.sarif",
          "junit.xml",
          "patchwork.json");

  private final Path root;
  private final WorkdirLock lock;
  private final CrashFolders crashes;
  private final List<Finding> earlier;

  private Workdir(Path root, WorkdirLock lock, List<Finding> earlier) {
    this.root = root;
    this.lock = lock;
    crashes = new CrashFolders(root);
    this.earlier = List.copyOf(earlier);
  }

  /**
   * Opens a workdir, making it if need be, to carry on with its findings. Those of any other pair
   * of kernels move to {@code archive/}.
   *
   * @param kernelPair text that changes whenever either kernel does
   */
  public static Workdir open(Path root, String kernelPair) {
    return open(root, kernelPair, true);
  }

  /** As {@link #open}, but archives the earlier findings of this pair too. */
  public static Workdir openCold(Path root, String kernelPair) {
    return open(root, kernelPair, false);
  }

  /**
   * Opens a workdir only to replace its result with an error. It loads, archives and stamps
   * nothing, so the findings stay as they are for the next run.
   */
  @Internal
  public static Workdir openForError(Path root) {
    return locked(
        root,
        () -> {
          // Refuses a newer format, whose result is not ours to replace.
          stampedPair(root);
          return List.of();
        });
  }

  private static Workdir open(Path root, String kernelPair, boolean resume) {
    return locked(
        root,
        () -> {
          AtomicFiles.removeLeftovers(root);
          boolean samePair = stampedPair(root).filter(kernelPair::equals).isPresent();
          if (!samePair || !resume) {
            // The stamp changes last, so a kill in between cannot pass old verdicts off as new.
            archive(root);
            stamp(root, kernelPair);
          }
          return new CrashFolders(root).recover();
        });
  }

  private interface Loader {
    List<Finding> load() throws IOException;
  }

  private static Workdir locked(Path root, Loader loader) {
    try {
      Files.createDirectories(root);
      WorkdirLock lock = WorkdirLock.acquire(root);
      try {
        return new Workdir(root, lock, loader.load());
      } catch (IOException | RuntimeException e) {
        lock.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UserException("cannot use workdir " + root + ": " + AtomicFiles.explain(e), e);
    }
  }

  private static Optional<String> stampedPair(Path root) throws IOException {
    Path file = root.resolve(STAMP);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    JsonNode stamp;
    try {
      stamp = new JsonMapper().readTree(file.toFile());
    } catch (JacksonException e) {
      log.warn("{} is damaged, so no earlier finding is trusted", file);
      return Optional.empty();
    }
    int format = stamp.path("format").asInt();
    if (format > FORMAT) {
      throw new UserException(
          ("workdir %s has format %d, and this syz-diff reads up to format %d;"
                  + " upgrade syz-diff, or choose another workdir")
              .formatted(root, format, FORMAT));
    }
    return Optional.ofNullable(stamp.path("kernel_pair").textValue());
  }

  private static void stamp(Path root, String kernelPair) throws IOException {
    JsonNode stamp =
        new JsonMapper().createObjectNode().put("format", FORMAT).put("kernel_pair", kernelPair);
    AtomicFiles.write(root.resolve(STAMP), stamp + "\n");
  }

  private static void archive(Path root) throws IOException {
    List<Path> entries = VERDICT_ENTRIES.stream().map(root::resolve).filter(Files::exists).toList();
    if (entries.isEmpty()) {
      return;
    }
    Path folder =
        Stream.iterate(1, number -> number + 1)
            .map(number -> root.resolve("archive").resolve(number.toString()))
            .filter(candidate -> !Files.exists(candidate))
            .findFirst()
            .orElseThrow();
    Files.createDirectories(folder);
    if (Files.exists(root.resolve(STAMP))) {
      Files.copy(root.resolve(STAMP), folder.resolve(STAMP));
    }
    for (Path entry : entries) {
      Files.move(entry, folder.resolve(entry.getFileName()));
    }
    AtomicFiles.sync(folder);
    AtomicFiles.sync(root);
    log.info("the results of an earlier run are not reused; they are now in {}", folder);
  }

  public Path root() {
    return root;
  }

  @Override
  public List<Finding> load() {
    return earlier;
  }

  @Override
  public void save(Finding finding) throws IOException {
    crashes.save(finding);
  }

  @Override
  public void remove(String id) throws IOException {
    crashes.remove(id);
  }

  @Override
  public void writeFile(String id, String name, String content) throws IOException {
    crashes.write(id, name, content);
  }

  @Override
  public Optional<String> readFile(String id, String name) throws IOException {
    return crashes.read(id, name);
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      log.warn("cannot unlock workdir {}: {}", root, e.getMessage());
    }
  }
}
