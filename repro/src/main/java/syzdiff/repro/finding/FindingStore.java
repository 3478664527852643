package syzdiff.repro.finding;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Where findings outlive the process. Every write is atomic and durable when it returns. */
public interface FindingStore {
  /** The findings that earlier runs on the same pair of kernels left. */
  List<Finding> load();

  void save(Finding finding) throws IOException;

  /** Forgets a finding that turned out to be part of another. Its files stay. */
  void remove(String id) throws IOException;

  /** Writes one file of a finding's folder. */
  void writeFile(String id, String name, String content) throws IOException;

  Optional<String> readFile(String id, String name) throws IOException;
}
