package syzdiff.cluster.watch;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.io.MoreFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.text.PlainText;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** The folder in which a watcher keeps its cursor and its series. Every write is atomic. */
@Internal
public final class WatchState implements Closeable {
  private static final Logger log = LoggerFactory.getLogger(WatchState.class);
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(SerializationFeature.INDENT_OUTPUT)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private final Path root;
  private final FileChannel lock;

  /**
   * Takes the folder for this process alone.
   *
   * @param feed says what is followed; a folder serves one feed for good
   */
  public WatchState(Path root, String feed) throws IOException {
    this.root = root;
    try {
      Files.createDirectories(root.resolve("open"));
      this.lock = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
    } catch (IOException e) {
      throw new UserException("cannot use -state " + root + ": " + e, e);
    }
    try {
      if (lock.tryLock() == null) {
        throw new UserException("another watch is using " + root + ". Give each its own -state.");
      }
      String owner = read(root.resolve("feed.json"), String.class).orElse(feed);
      if (!owner.equals(feed)) {
        throw new UserException(
            "%s is the state of %s. Give %s its own -state.".formatted(root, owner, feed));
      }
      write(root.resolve("feed.json"), feed);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  <T> Optional<T> cursor(Class<T> type) {
    return read(root.resolve("cursor.json"), type);
  }

  void saveCursor(Object cursor) throws IOException {
    write(root.resolve("cursor.json"), cursor);
  }

  /** Does nothing if the series has been added before. */
  void add(WatchedSeries series, byte[] mbox) throws IOException {
    if (!Files.exists(openFile(series)) && !Files.exists(doneFile(series))) {
      AtomicFiles.write(mboxFile(series), mbox);
      save(series);
      log.info("new: {}", PlainText.line(series.subject()));
    }
  }

  byte[] mbox(WatchedSeries series) throws IOException {
    return Files.readAllBytes(mboxFile(series));
  }

  /** The series that are not done, oldest first. */
  List<WatchedSeries> open() throws IOException {
    List<WatchedSeries> open = new ArrayList<>();
    for (Path file : MoreFiles.listFiles(root.resolve("open"))) {
      if (MoreFiles.getFileExtension(file).equals("json")) {
        read(file, WatchedSeries.class).ifPresent(open::add);
      }
    }
    open.sort(Comparator.comparing(WatchedSeries::arrivedMillis));
    return open;
  }

  WatchedSeries save(WatchedSeries series) throws IOException {
    write(openFile(series), series);
    return series;
  }

  void finish(WatchedSeries series) throws IOException {
    write(doneFile(series), series);
    Files.deleteIfExists(mboxFile(series));
    Files.delete(openFile(series));
  }

  private Path openFile(WatchedSeries series) {
    return root.resolve("open/" + series.key() + ".json");
  }

  private Path mboxFile(WatchedSeries series) {
    return root.resolve("open/" + series.key() + ".mbox");
  }

  private Path doneFile(WatchedSeries series) {
    return root.resolve("done/" + series.key() + ".json");
  }

  private static <T> Optional<T> read(Path file, Class<T> type) {
    try {
      return Files.exists(file)
          ? Optional.of(JSON.readValue(Files.readAllBytes(file), type))
          : Optional.empty();
    } catch (IOException e) {
      throw new UserException(file + " is damaged. Repair it or delete it: " + e.getMessage(), e);
    }
  }

  private static void write(Path file, Object value) throws IOException {
    AtomicFiles.write(file, JSON.writeValueAsBytes(value));
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
