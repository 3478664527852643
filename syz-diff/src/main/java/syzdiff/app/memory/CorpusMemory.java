package syzdiff.app.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.store.AtomicFiles;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.prog.corpusdb.CorpusWriter;
import syzdiff.prog.error.UserException;

/**
 * Programs and their index, kept in several folders at once: the workdir, so that a run can be
 * resumed, and the cache, so that another patch on the same base starts warm. Thread-safe.
 */
public final class CorpusMemory {
  public static final String PROGRAMS = "corpus.db";
  private static final String INDEX = "index.gz";
  private static final Logger log = LoggerFactory.getLogger(CorpusMemory.class);

  /** Past this, programs of earlier runs make room for new ones. */
  private static final int MAX_PROGRAMS = 50_000;

  /** Of the programs that are on the way to the patch, this many of the closest run first. */
  private static final int HEAD_START = 300;

  /** A save writes all programs, so a large corpus waits until one in this many is new. */
  private static final int PROGRAMS_PER_UNSAVED = 200;

  private final List<Path> folders;
  private final CorpusWriter writer = new CorpusWriter();

  @GuardedBy("this")
  private final LinkedHashMap<String, String> texts = new LinkedHashMap<>();

  @GuardedBy("this")
  private final CoverageIndex index = new CoverageIndex();

  @GuardedBy("this")
  private int changes;

  /** Program texts: those that come closest to the patch, closest first, and the rest. */
  public record Recalled(List<String> near, List<String> others) {}

  /** Loads what the folders hold. A damaged file costs a warning. */
  public CorpusMemory(List<Path> folders) {
    this.folders = folders;
    folders.forEach(this::load);
  }

  /** The folder in a workdir. A user's own corpus.db lies beside it, and is never written. */
  public static Path folderIn(Path workdir) {
    return workdir.resolve("learnt");
  }

  private synchronized void load(Path folder) {
    try {
      if (Files.exists(folder.resolve(PROGRAMS))) {
        writer
            .read(folder.resolve(PROGRAMS))
            .records()
            .forEach((key, text) -> texts.put(key, new String(text, UTF_8)));
        index.read(folder.resolve(INDEX));
      }
    } catch (IOException | UserException e) {
      log.warn("cannot use all of the corpus in {}: {}", folder, e.getMessage());
    }
  }

  public synchronized void remember(String text, Stream<String> functions) {
    String key = CorpusDb.key(text);
    texts.putLast(key, text);
    index.put(key, functions);
    changes++;
    while (texts.size() > MAX_PROGRAMS) {
      index.remove(texts.pollFirstEntry().getKey());
    }
  }

  public synchronized void forget(String text) {
    String key = CorpusDb.key(text);
    changes += texts.remove(key) == null ? 0 : 1;
    index.remove(key);
  }

  /**
   * @param distances of functions from the patch
   */
  public synchronized Recalled recall(Map<String, Integer> distances) {
    record Ranked(String text, int distance) {}
    ToIntFunction<String> nearest = index.nearest(distances);
    List<Ranked> ranked = new ArrayList<>();
    for (Map.Entry<String, String> program : texts.entrySet()) {
      ranked.add(new Ranked(program.getValue(), nearest.applyAsInt(program.getKey())));
    }
    ranked.sort(
        Comparator.comparingInt(Ranked::distance).thenComparingInt(each -> each.text().length()));
    long onTheWay = ranked.stream().filter(each -> each.distance() < Integer.MAX_VALUE).count();
    int near = (int) Math.min(onTheWay, HEAD_START);
    List<String> all = ranked.stream().map(Ranked::text).toList();
    return new Recalled(all.subList(0, near), all.subList(near, all.size()));
  }

  /** Whether enough is new for a save in the middle of a run. */
  public synchronized boolean worthSaving() {
    return changes > texts.size() / PROGRAMS_PER_UNSAVED;
  }

  /** Writes the folders, if there is anything new. One thread at a time may call this. */
  public void save() throws IOException {
    Map<String, String> programs;
    CoverageIndex indexed;
    synchronized (this) {
      if (changes == 0) {
        return;
      }
      programs = new HashMap<>(texts);
      indexed = index.copy();
      changes = 0;
    }
    try {
      byte[] indexBytes = indexed.toBytes();
      for (Path folder : folders) {
        AtomicFiles.write(folder.resolve(INDEX), indexBytes);
        writer.write(folder.resolve(PROGRAMS), CorpusDb.CURRENT_VERSION, programs);
      }
    } catch (IOException e) {
      synchronized (this) {
        changes = Math.max(1, texts.size());
      }
      throw e;
    }
  }
}
