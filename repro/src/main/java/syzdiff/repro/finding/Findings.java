package syzdiff.repro.finding;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.prog.api.Internal;

/**
 * The ledger of a run's findings. Thread-safe. Every change goes to the store at once; what the
 * store refuses (a full disk) stays in memory and is written again with the next change.
 */
public final class Findings {
  private static final Logger log = LoggerFactory.getLogger(Findings.class);
  private static final Comparator<Finding> REPORT_ORDER =
      Comparator.comparing(Finding::status)
          .thenComparingDouble(Finding::firstSeenSeconds)
          .thenComparing(Finding::title);

  private record FileKey(String id, String name) {}

  private final FindingStore store;
  private final List<Consumer<Finding>> listeners = new CopyOnWriteArrayList<>();

  /** Written under the lock, read without it, so that the page never waits for the disk. */
  private final Map<String, Finding> byId = new ConcurrentHashMap<>();

  @GuardedBy("this")
  private final Set<String> unsavedIds = new LinkedHashSet<>();

  @GuardedBy("this")
  private final Map<FileKey, String> unsavedFiles = new LinkedHashMap<>();

  private volatile @Nullable String storeFailure;
  private volatile UnaryOperator<Finding> weighing = UnaryOperator.identity();

  /** Starts with what the store holds. */
  public Findings(FindingStore store) {
    this.store = store;
    store.load().forEach(finding -> byId.put(finding.id(), finding));
  }

  /** All findings, the most serious first. */
  public List<Finding> all() {
    return byId.values().stream().sorted(REPORT_ORDER).toList();
  }

  public Optional<Finding> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /**
   * Tells the listener of each finding that is added or changed, in order, once it is stored. A
   * status can change again, and a finding can be merged into another, so {@link #all} has the last
   * word. The listener must not block.
   */
  public void addListener(Consumer<Finding> listener) {
    listeners.add(listener);
  }

  /** Has each later finding pass through {@code weighing} before it is stored or announced. */
  @Internal
  public void weighWith(UnaryOperator<Finding> weighing) {
    this.weighing = weighing;
  }

  /** Adds a finding, or replaces the one with its title. */
  public synchronized void put(Finding given) {
    Finding finding = weighing.apply(given);
    if (!finding.equals(byId.put(finding.id(), finding))) {
      unsavedIds.add(finding.id());
      flush();
      listeners.forEach(listener -> listener.accept(finding));
    }
  }

  /** Changes a finding, if it still exists. */
  public synchronized void update(String id, Consumer<Finding.Builder> change) {
    Finding old = byId.get(id);
    if (old != null) {
      Finding.Builder builder = old.toBuilder();
      change.accept(builder);
      put(builder.build());
    }
  }

  /** Drops a finding that turned out to be part of another. */
  public synchronized void remove(String id) {
    if (byId.remove(id) != null) {
      unsavedIds.add(id);
      flush();
    }
  }

  /** Writes a file into a finding's folder. Do so before the finding lists it. */
  public synchronized void writeFile(String id, String name, String content) {
    unsavedFiles.put(new FileKey(id, name), content);
    flush();
  }

  /** The content of a file in a finding's folder. */
  public synchronized Optional<String> file(String id, String name) {
    String unsaved = unsavedFiles.get(new FileKey(id, name));
    if (unsaved != null) {
      return Optional.of(unsaved);
    }
    try {
      return store.readFile(id, name);
    } catch (IOException e) {
      log.warn("cannot read {} of finding {}: {}", name, id, e.getMessage());
      return Optional.empty();
    }
  }

  /** Writes whatever the store refused earlier. */
  public synchronized void flush() {
    try {
      // Files first, so that a stored finding never lists a file that is missing.
      for (var files = unsavedFiles.entrySet().iterator(); files.hasNext(); files.remove()) {
        var file = files.next();
        store.writeFile(file.getKey().id(), file.getKey().name(), file.getValue());
      }
      for (var ids = unsavedIds.iterator(); ids.hasNext(); ids.remove()) {
        String id = ids.next();
        Finding finding = byId.get(id);
        if (finding == null) {
          store.remove(id);
        } else {
          store.save(finding);
        }
      }
      storeFailure = null;
    } catch (IOException e) {
      if (storeFailure == null) {
        log.error("{}; findings are kept in memory until it can be written", e.getMessage());
      }
      storeFailure = String.valueOf(e.getMessage());
    }
  }

  /** Why some findings are in memory only, if any are. */
  public Optional<String> storeFailure() {
    return Optional.ofNullable(storeFailure);
  }
}
