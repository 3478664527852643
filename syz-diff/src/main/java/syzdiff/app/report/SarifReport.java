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
import java.util.stream.Collectors;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.finding.Status;

/** SARIF 2.1.0. Paths are relative to the top of the kernel's repository. */
final class SarifReport {
  private static final String UNTESTED = "untested-line";

  private SarifReport() {}

  static String of(RunResult result) {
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
    result.findings().forEach(finding -> finding(results, result, finding));
    for (PatchCoverage.FileCoverage file : result.patchCoverage().files()) {
      for (PatchCoverage.LineCoverage line : file.lines()) {
        Phrases.gap(line)
            .ifPresent(why ->
                locate(
                    add(results, UNTESTED, "note", "This line was " + why + "."),
                    file.path(),
                    line.line()));
      }
    }
    return ResultFiles.json(log);
  }

  private static void finding(ArrayNode results, RunResult result, Finding finding) {
    String level =
        switch (finding.status()) {
          case PATCHED_ONLY -> "error";
          case SUSPECTED, BEHAVIOUR_CHANGE, IN_PROGRESS -> "warning";
          case AFFECTS_BOTH, BASE_ONLY -> "note";
        };
    String message = finding.title() + ". " + String.join(" ", Phrases.evidence(result, finding));
    ObjectNode entry = add(results, finding.status().label(), level, message);
    entry.putObject("partialFingerprints").put("title/v1", finding.id());
    Optional<StackFrame> frame =
        finding.frames().stream()
            .filter(each -> each.file() != null && !each.file().startsWith("/") && each.line() > 0)
            .min(Comparator.comparing(each -> !each.touched()));
    if (frame.isPresent()) {
      locate(entry, requireNonNull(frame.get().file()), frame.get().line());
    } else {
      // Viewers drop results that have no place, so one with no stack points at the patch.
      result.patchCoverage().files().stream()
          .filter(file -> !file.lines().isEmpty())
          .findFirst()
          .ifPresent(file -> locate(entry, file.path(), file.lines().getFirst().line()));
    }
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
