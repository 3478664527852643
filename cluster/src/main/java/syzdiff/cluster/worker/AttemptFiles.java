package syzdiff.cluster.worker;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.Reason;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.cluster.storage.Storage;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.Status;

/** Copies an attempt's workdir to the storage, during the review and after it. */
final class AttemptFiles {
  private static final Logger log = LoggerFactory.getLogger(AttemptFiles.class);
  private static final String LOG = "review.log";

  /** The reasons that a later, whole try cannot make up for. */
  private static final Set<Reason.Kind> DOUBTS =
      Set.of(Reason.Kind.PATCHED_ONLY_INCIDENT, Reason.Kind.UNCONFIRMED_MISMATCH);

  private final Storage storage;
  private final String folder;
  private final Path workdir;
  private List<Gist> stored = List.of();
  private Set<Reason.Kind> storedDoubts = Set.of();
  private long seenMillis;

  /** A finding without its counters, which change all the time. */
  private record Gist(String id, Status status, List<String> files) {}

  AttemptFiles(Storage storage, String folder, Path workdir) {
    this.storage = storage;
    this.folder = folder;
    this.workdir = workdir;
  }

  Path log() {
    return workdir.resolve(LOG);
  }

  /** What the review has written so far; empty if that is nothing, or is no result. */
  Optional<RunResult> result() {
    try {
      return Optional.of(ResultFiles.read(workdir).result());
    } catch (UserException e) {
      log.debug("no result: {}", e.getMessage());
      return Optional.empty();
    }
  }

  /** The result, if the review has rewritten it since the last call. */
  Optional<RunResult> news() {
    long millis = workdir.resolve(ResultFiles.RESULT).toFile().lastModified();
    boolean changed = millis != seenMillis;
    seenMillis = millis;
    return changed ? result() : Optional.empty();
  }

  /**
   * Stores new findings and doubts at once. If this machine is lost, the next try may not see them
   * again.
   */
  void checkpoint(RunResult result) {
    List<Gist> findings =
        result.findings().stream().map(f -> new Gist(f.id(), f.status(), f.files())).toList();
    Set<Reason.Kind> doubts =
        result.reasons().stream().map(Reason::kind).filter(DOUBTS::contains).collect(toSet());
    if (!findings.equals(stored) || !doubts.equals(storedDoubts)) {
      try {
        save();
        stored = findings;
        storedDoubts = doubts;
      } catch (IOException | UserException e) {
        log.warn("cannot store the findings so far: {}", e.getMessage());
      }
    }
  }

  /** The result goes last, so that it never names a file that is yet to come. */
  void save() throws IOException {
    Optional<byte[]> result =
        result().isPresent()
            ? Optional.of(Files.readAllBytes(workdir.resolve(ResultFiles.RESULT)))
            : Optional.empty();
    storage.upload(workdir.resolve("crashes"), folder + "/crashes");
    storage.upload(workdir.resolve("kernels"), folder + "/kernels");
    for (String name : List.of(LOG, "details.json")) {
      if (Files.exists(workdir.resolve(name))) {
        storage.put(folder + "/" + name, Files.readAllBytes(workdir.resolve(name)));
      }
    }
    result.ifPresent(bytes -> storage.put(folder + "/" + ResultFiles.RESULT, bytes));
  }
}
