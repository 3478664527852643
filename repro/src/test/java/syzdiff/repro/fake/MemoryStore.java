package syzdiff.repro.fake;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingStore;

/** A store in memory, whose disk can be made full. */
public final class MemoryStore implements FindingStore {
  private final Map<String, Finding> findings = new HashMap<>();
  private final Map<String, String> files = new HashMap<>();
  public volatile boolean full;

  @Override
  public synchronized List<Finding> load() {
    return List.copyOf(findings.values());
  }

  @Override
  public synchronized void save(Finding finding) throws IOException {
    requireSpace();
    findings.put(finding.id(), finding);
  }

  @Override
  public synchronized void remove(String id) {
    findings.remove(id);
  }

  @Override
  public synchronized void writeFile(String id, String name, String content) throws IOException {
    requireSpace();
    files.put(id + "/" + name, content);
  }

  @Override
  public synchronized Optional<String> readFile(String id, String name) {
    return Optional.ofNullable(files.get(id + "/" + name));
  }

  private void requireSpace() throws IOException {
    if (full) {
      throw new IOException("the disk is full");
    }
  }
}
