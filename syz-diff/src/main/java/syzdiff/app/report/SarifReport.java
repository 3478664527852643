package syzdiff.app.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.net.UrlEscapers;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import syzdiff.app.result.Blame;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

/** SARIF 2.1.0. Paths are relative to the top of the kernel's repository. */
final class SarifReport {
  private static final String UNTESTED = "untested-line";

  /** GitHub rejects a run with more results. The findings come first. */
  private static final int MAX_RESULTS = 25_000;

  /** GitHub rejects the whole file if one result has no place. Every kernel has this one. */
  private static final Place TOP = new Place("Makefile", 1);

  /** A relative path with a line, as in {@code fs/pipe.c:12:3: error}. */
  private static final Pattern COMPILER_PLACE =
      Pattern.compile(" (?:\\./)?(\\w[\\w./+-]*+):(\\d{1,8}):");

  private record Place(String path, int line) {}

  private SarifReport() {}

  static String of(RunSnapshot snapshot) {
    RunResult result = snapshot.result();
    ObjectNode log = JsonNodeFactory.instance.objectNode();
    log.put("$schema", "https://json.schemastore.org/sarif-2.1.0.json").put("version", "2.1.0");
    ObjectNode run = log.putArray("runs").addObject();
    ObjectNode driver = run.putObject("tool").putObject("driver");
    driver.put("name", "syz-diff").put("version", result.provenance().version());
    ArrayNode rules = driver.putArray("rules");
    Arrays.stream(Status.values()).forEach(status -> rules.addObject().put("id", status.label()));
    rules.addObject().put("id", UNTESTED);
    run.putArray("invocations")
        .addObject()
        .put("executionSuccessful", result.verdict() != Verdict.ERROR);
    run.putObject("properties")
        .put("verdict", result.verdict().label())
        .put("reason", result.reason());
    ArrayNode results = run.putArray("results");
    result.findings().forEach(finding -> finding(results, snapshot, finding));
    for (PatchCoverage.FileCoverage file : result.patchCoverage().files()) {
      for (PatchCoverage.LineCoverage line : file.lines()) {
        Phrases.gap(line)
            .filter(why -> results.size() < MAX_RESULTS)
            .ifPresent(why ->
                locate(
                    add(results, UNTESTED, "note", "This line was " + why + "."),
                    file.path(),
                    line.line()));
      }
    }
    return ResultFiles.json(log);
  }

  private static void finding(ArrayNode results, RunSnapshot snapshot, Finding finding) {
    RunResult result = snapshot.result();
    String level =
        switch (finding.status()) {
          case PATCHED_ONLY -> "error";
          case SUSPECTED, BEHAVIOUR_CHANGE, IN_PROGRESS -> "warning";
          case AFFECTS_BOTH, BASE_ONLY -> "note";
        };
    String message = finding.title() + ". " + String.join(" ", Phrases.evidence(result, finding));
    ObjectNode entry = add(results, finding.status().label(), level, message);
    entry.putObject("partialFingerprints").put("title/v1", finding.id());
    Place place =
        inStack(finding)
            .or(() -> ofCompilerError(finding))
            .or(() -> inPatch(snapshot, finding))
            .orElse(TOP);
    locate(entry, place.path(), place.line());
  }

  private static Optional<Place> inStack(Finding finding) {
    return finding.frames().stream()
        .filter(each -> each.file() != null && !each.file().startsWith("/") && each.line() > 0)
        .min(Comparator.comparing(each -> !each.touched()))
        .map(frame -> new Place(requireNonNull(frame.file()), frame.line()));
  }

  /** The title of a build failure quotes the compiler's first error. */
  private static Optional<Place> ofCompilerError(Finding finding) {
    Matcher place = COMPILER_PLACE.matcher(finding.title());
    return finding.kind() == FindingKind.BUILD_FAILURE && place.find()
        ? Optional.of(new Place(place.group(1), Integer.parseInt(place.group(2))))
        : Optional.empty();
  }

  /** The first hunk of the blamed patch, or else of the series. */
  private static Optional<Place> inPatch(RunSnapshot snapshot, Finding finding) {
    int guilty =
        snapshot.result().blame().stream()
            .filter(blame -> blame.finding().equals(finding.id()))
            .mapToInt(Blame::patch)
            .findFirst()
            .orElse(1);
    return snapshot.details().patches().stream()
        .skip(Math.max(guilty - 1, 0))
        .flatMap(patch -> patch.files().stream())
        .filter(file -> file.newPath() != null && !file.hunks().isEmpty())
        .map(file -> new Place(file.path(), firstChange(file.hunks().getFirst())))
        .findFirst()
        .or(() ->
            snapshot.result().patchCoverage().files().stream()
                .filter(file -> !file.lines().isEmpty())
                .map(file -> new Place(file.path(), file.lines().getFirst().line()))
                .findFirst());
  }

  private static int firstChange(Hunk hunk) {
    long context =
        hunk.lines().stream().takeWhile(line -> line.kind() == HunkLine.Kind.CONTEXT).count();
    return hunk.newStart() + (int) context;
  }

  private static ObjectNode add(ArrayNode results, String rule, String level, String message) {
    ObjectNode entry = results.addObject().put("ruleId", rule).put("level", level);
    // In a SARIF message, square brackets make links and braces make placeholders.
    String plain =
        PlainText.line(message).replaceAll("[\\\\\\[\\]]", "\\\\$0").replaceAll("[{}]", "$0$0");
    entry.putObject("message").put("text", plain);
    return entry;
  }

  private static void locate(ObjectNode entry, String path, int line) {
    ObjectNode place = entry.putArray("locations").addObject().putObject("physicalLocation");
    String uri =
        Splitter.on('/')
            .splitToStream(path)
            .map(UrlEscapers.urlPathSegmentEscaper()::escape)
            .collect(Collectors.joining("/"));
    place
        .putObject("artifactLocation")
        .put("uri", uri.replace(":", "%3A"))
        .put("uriBaseId", "%SRCROOT%");
    place.putObject("region").put("startLine", Math.max(line, 1));
  }
}
