package syzdiff.app.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.repro.finding.Finding;

/** The {@code crashes/} folder of a workdir, laid out as syzkaller's diff store is. */
public final class CrashFolders {
  static final String NAME = "crashes";

  private static final Logger log = LoggerFactory.getLogger(CrashFolders.class);
  private static final String FINDING_FILE = "finding.json";
  private static final Pattern ID = Pattern.compile("[0-9a-f]{40}");
  private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w.-]{0,99}");

  /** Far above any report or log that a run writes. */
  private static final long MAX_FILE_BYTES = 256 << 20;

  private final Path workdir;
  private final Path root;
  private final JsonMapper json =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(SerializationFeature.INDENT_OUTPUT)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .build();

  CrashFolders(Path workdir) {
    this.workdir = workdir;
    root = workdir.resolve(NAME);
  }

  /** Where a finding's file is, or empty if the id or the name could lead anywhere else. */
  public static Optional<Path> locate(Path workdir, String id, String name) {
    return ID.matcher(id).matches() && FILE_NAME.matcher(name).matches()
        ? Optional.of(workdir.resolve(NAME).resolve(id).resolve(name))
        : Optional.empty();
  }

  /** Reads every finding, and clears away the temporary files of a killed run. */
  List<Finding> recover() throws IOException {
    List<Finding> findings = new ArrayList<>();
    if (Files.isDirectory(root)) {
      try (Stream<Path> folders = Files.list(root)) {
        for (Path folder : folders.filter(Files::isDirectory).sorted().toList()) {
          String id = folder.getFileName().toString();
          if (ID.matcher(id).matches()) {
            AtomicFiles.removeLeftovers(folder);
            readFinding(id).ifPresent(findings::add);
          }
        }
      }
    }
    return findings;
  }

  private Optional<Finding> readFinding(String id) throws IOException {
    Optional<String> text = read(id, FINDING_FILE);
    if (text.isEmpty()) {
      return Optional.empty();
    }
    try {
      if (json.readTree(text.get()) instanceof ObjectNode fields) {
        // The one field that may be missing: Finding works it out for an older file.
        fields.putIfAbsent("kind", fields.nullNode());
        Finding finding = json.treeToValue(fields, Finding.class);
        if (id.equals(finding.id())) {
          return Optional.of(finding);
        }
      }
    } catch (IOException e) {
      log.debug("cannot parse {}", path(id, FINDING_FILE), e);
    }
    // Skipping it could turn a regression into a clean verdict.
    throw new IOException(
        path(id, FINDING_FILE) + " is damaged; remove its folder, or run with -cold");
  }

  void save(Finding finding) throws IOException {
    write(finding.id(), FINDING_FILE, json.writeValueAsString(finding) + "\n");
  }

  void remove(String id) throws IOException {
    if (Files.deleteIfExists(path(id, FINDING_FILE))) {
      AtomicFiles.sync(root.resolve(id));
    }
  }

  void write(String id, String name, String content) throws IOException {
    AtomicFiles.write(path(id, name), content);
  }

  Optional<String> read(String id, String name) throws IOException {
    Path file = path(id, name);
    try {
      if (Files.size(file) > MAX_FILE_BYTES) {
        throw new IOException(file + " is larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
      }
      return Optional.of(new String(Files.readAllBytes(file), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private Path path(String id, String name) {
    return locate(workdir, id, name)
        .orElseThrow(() -> new IllegalArgumentException("not a crash file: " + id + "/" + name));
  }
}
