package syzdiff.app.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.store.CrashFolders;
import syzdiff.repro.finding.Finding;

/** What each path of the server gives. Nothing outside the run's own files can be named. */
final class Routes {
  private static final Pattern FINDING = Pattern.compile("/api/findings/(\\w+)");
  private static final Pattern FILE = Pattern.compile("/crashes/(\\w+)/([^/]+)");

  /** A body with its media type. */
  record Content(String type, byte[] body) {
    static Content text(String type, String body) {
      return new Content(type + "; charset=utf-8", body.getBytes(UTF_8));
    }

    static Content json(Object value) {
      return text("application/json", ResultFiles.json(value));
    }
  }

  private final Path workdir;
  private final Supplier<RunSnapshot> run;

  Routes(Path workdir, Supplier<RunSnapshot> run) {
    this.workdir = workdir;
    this.run = run;
  }

  Optional<Content> get(String path) throws IOException {
    RunSnapshot snapshot = run.get();
    RunResult result = snapshot.result();
    Matcher finding = FINDING.matcher(path);
    if (finding.matches()) {
      return find(result, finding.group(1)).map(Content::json);
    }
    Matcher file = FILE.matcher(path);
    if (file.matches()) {
      Optional<Path> listed =
          find(result, file.group(1))
              .filter(found -> found.files().contains(file.group(2)))
              .flatMap(found -> CrashFolders.locate(workdir, found.id(), file.group(2)));
      return listed.isEmpty() ? Optional.empty() : read(listed.get(), "text/plain; charset=utf-8");
    }
    if (path.equals("/corpus.db")) {
      return read(CorpusFile.of(workdir), "application/octet-stream");
    }
    return Optional.ofNullable(
        switch (path) {
          case "/" -> Content.text("text/html", Page.live(workdir, snapshot));
          case "/metrics" -> Content.text("text/plain; version=0.0.4", Metrics.of(result));
          case "/api/result" -> Content.json(result);
          case "/api/findings" -> Content.json(result.findings());
          case "/api/timeline" -> Content.json(snapshot.details().timeline());
          case "/api/vms" -> Content.json(snapshot.details().vms());
          case "/api/calls" -> Content.json(snapshot.details().calls());
          case "/api/patches" -> Content.json(snapshot.details().patches());
          case "/api/configs" -> Content.json(snapshot.details().configs());
          case "/api/corpus" -> Content.json(CorpusFile.sample(workdir));
          default -> null;
        });
  }

  private static Optional<Finding> find(RunResult result, String id) {
    return Stream.concat(result.findings().stream(), result.dismissed().stream())
        .filter(finding -> finding.id().equals(id))
        .findFirst();
  }

  /** A workdir may come from elsewhere, so links that lead out of it are not followed. */
  private Optional<Content> read(Path file, String type) throws IOException {
    return Files.isRegularFile(file) && file.toRealPath().startsWith(workdir.toRealPath())
        ? Optional.of(new Content(type, Files.readAllBytes(file)))
        : Optional.empty();
  }
}
