package syzdiff.cluster.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.State;

/**
 * The latest jobs. Every change of a job's state is an object of its own that never changes, so
 * workers need no lock, and each reads it only once.
 */
public final class Index {
  public static final String PAGE = "index.html";
  private static final String FOLDER = "index";

  /** One request lists this many. A job has two. */
  private static final int SHOWN_CHANGES = 1000;

  private static final long END_OF_TIME = 9_999_999_999_999L;

  private final Archive archive;

  @GuardedBy("this")
  private final Map<String, Entry> known = new HashMap<>();

  public Index(Archive archive) {
    this.archive = archive;
  }

  /** Notes a change, and writes the page anew. */
  public synchronized void add(Entry entry) {
    // Listings are in ascending order, and the newest must come first.
    int step = entry.state() == State.RUNNING ? 1 : 0;
    archive.write(
        String.format(
            Locale.ROOT,
            "%s/%013d-%d-%s.json",
            FOLDER,
            END_OF_TIME - entry.millis(),
            step,
            entry.job().id()),
        entry);
    // Another worker's newer page may have been overwritten by ours, so the last writer looks
    // again.
    List<Entry> written = null;
    for (List<Entry> now = latest(); !now.equals(written); now = latest()) {
      archive.storage().put(PAGE, IndexPage.of(now).getBytes(UTF_8));
      written = now;
    }
  }

  /** The last state of each job, newest first. */
  public synchronized List<Entry> latest() {
    List<String> names = archive.storage().list(FOLDER, SHOWN_CHANGES);
    known.keySet().retainAll(Set.copyOf(names));
    Map<String, Entry> byJob = new LinkedHashMap<>();
    for (String name : names) {
      Entry entry =
          known.computeIfAbsent(
              name, key -> archive.read(FOLDER + "/" + key, Entry.class).orElse(null));
      if (entry != null) {
        byJob.putIfAbsent(entry.job().id(), entry);
      }
    }
    return List.copyOf(byJob.values());
  }
}
