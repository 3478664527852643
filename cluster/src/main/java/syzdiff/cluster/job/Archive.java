package syzdiff.cluster.job;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.cluster.storage.Storage;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.Finding;

/** The layout of the storage; docs/cluster.md has it as a table. No key holds text from a mail. */
public final class Archive {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(SerializationFeature.INDENT_OUTPUT)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private final Storage storage;

  public Archive(Storage storage) {
    this.storage = storage;
  }

  public Storage storage() {
    return storage;
  }

  /** Keeps a job's patches, and notes it as a version of its series. */
  public void add(Job job, Submission submission) {
    Optional<Submission> known = submission(job.id());
    if (known.isEmpty()) {
      write(seriesKey(job.id()), submission);
    } else if (!known.get().digest().equals(submission.digest())) {
      throw new UserException(
          "another series already has the id " + job.id() + ". A different -time gives another.");
    }
    Lineage lineage = job.lineage();
    if (!lineage.key().isEmpty()) {
      write("versions/" + lineage.key() + "/" + job.id(), lineage.version());
    }
  }

  public Optional<Submission> submission(String id) {
    return read(seriesKey(id), Submission.class);
  }

  /** Returns an id that a user typed, if it is that of a job. */
  public String knownId(String text) {
    if (submission(Job.checkedId(text)).isEmpty()) {
      throw new UserException("the storage " + storage.locate("") + " has no job " + text);
    }
    return text;
  }

  /** The ids of the jobs that this one takes the place of. */
  public List<String> earlierVersions(Job job) {
    Set<String> ids = new LinkedHashSet<>(job.replaces());
    Lineage lineage = job.lineage();
    if (!lineage.key().isEmpty()) {
      String folder = "versions/" + lineage.key();
      Map<String, Integer> versions = new HashMap<>();
      for (String id : storage.list(folder)) {
        read(folder + "/" + id, Integer.class)
            .filter(version -> version < lineage.version())
            .ifPresent(version -> versions.put(id, version));
      }
      versions.entrySet().stream()
          .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
          .forEach(version -> ids.add(version.getKey()));
    }
    ids.remove(job.id());
    return List.copyOf(ids);
  }

  /** Empty until a worker has taken the job up. */
  public Optional<Entry> entry(String id) {
    return read(entryKey(id), Entry.class);
  }

  public void record(Entry entry) {
    write(entryKey(entry.job().id()), entry);
  }

  /** The findings of a job's merged result; none if it has no result. */
  public List<Finding> findings(Entry entry) {
    record Result(List<Finding> findings) {}
    String key = report(entry.job().id(), entry.run()) + "/" + ResultFiles.RESULT;
    return read(key, Result.class).map(Result::findings).orElse(List.of());
  }

  /** The merged result of a job that has a report. */
  public RunResult result(Entry entry) {
    String key = report(entry.job().id(), entry.run()) + "/" + ResultFiles.RESULT;
    try {
      return ResultFiles.parse(
          storage.get(key).orElseThrow(() -> new UserException(storage.locate(key) + " is gone")));
    } catch (IOException e) {
      throw new UserException(storage.locate(key) + " is damaged: " + e.getMessage(), e);
    }
  }

  /** The merged report as a mail; empty if the job has none. */
  public Optional<byte[]> mail(Entry entry) {
    return storage.get(report(entry.job().id(), entry.run()) + "/report.eml");
  }

  /** What earlier jobs saw on the base kernel that has this SHA-256. */
  public List<BaseCrash> baseCrashes(String base) {
    return storage.list("bases/" + base).stream()
        .flatMap(name -> read("bases/" + base + "/" + name, BaseCrash.class).stream())
        .toList();
  }

  public void addBaseCrash(String base, BaseCrash crash) {
    write("bases/" + base + "/" + Finding.idOf(crash.report().title()) + ".json", crash);
  }

  /** The folder of the merged report. */
  public static String report(String id, String run) {
    return "jobs/" + id + "/" + run + "/report";
  }

  /** The key of the merged report's page. */
  public static String page(Entry entry) {
    return report(entry.job().id(), entry.run()) + "/report.html";
  }

  /** The folder that has a folder for each attempt of each shard. */
  public static String attempts(String id, String run) {
    return "jobs/" + id + "/" + run + "/shards";
  }

  /** The folder of what the reviews of a queue have learnt. */
  public static String corpus(String queue) {
    return "corpus/" + queue;
  }

  private static String seriesKey(String id) {
    return "jobs/" + id + "/series.json";
  }

  private static String entryKey(String id) {
    return "jobs/" + id + "/status.json";
  }

  public <T> Optional<T> read(String key, Class<T> type) {
    Optional<byte[]> content = storage.get(key);
    try {
      return content.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(JSON.readValue(content.get(), type));
    } catch (IOException e) {
      throw new UserException(storage.locate(key) + " is damaged: " + e.getMessage(), e);
    }
  }

  public void write(String key, Object value) {
    try {
      storage.put(key, JSON.writeValueAsBytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
