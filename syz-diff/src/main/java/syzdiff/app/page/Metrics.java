package syzdiff.app.page;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Stats;
import syzdiff.repro.finding.Status;

/** A run's counters in Prometheus's text format. */
final class Metrics {
  private final StringBuilder text = new StringBuilder();

  private Metrics() {}

  static String of(RunResult result) {
    Stats stats = result.stats();
    Metrics metrics = new Metrics();
    metrics.family(
        "programs_total",
        "Programs run.",
        "kernel",
        Map.of("patched", stats.programs(), "base", stats.basePrograms()));
    metrics.single("calls_total", "Calls made on the patched kernel.", stats.calls());
    metrics.single("compared_total", "Programs whose results were compared.", stats.compared());
    metrics.single("corpus_programs", "Programs in the corpus.", stats.corpus());
    metrics.single("coverage_points", "Coverage points hit by triaged programs.", stats.coverage());
    metrics.single(
        "patch_lines_reached", "Changed lines that ran.", result.patchCoverage().reached());
    metrics.single(
        "patch_lines_reachable",
        "Changed lines that KCOV can see.",
        result.patchCoverage().reachable());
    metrics.single("elapsed_seconds", "Time since the first VM was started.", stats.seconds());
    metrics.single(
        "exit_code", "The exit code of the verdict so far.", result.verdict().exitCode());
    Map<String, Long> findings = new HashMap<>();
    Arrays.stream(Status.values()).forEach(status -> findings.put(status.label(), 0L));
    result.findings().forEach(finding -> findings.merge(finding.status().label(), 1L, Long::sum));
    metrics.family("findings", "Findings.", "status", findings);
    return metrics.text.toString();
  }

  private void single(String name, String help, Number value) {
    head(name, help);
    text.append("syz_diff_%s %s\n".formatted(name, value));
  }

  private void family(String name, String help, String label, Map<String, Long> values) {
    head(name, help);
    new TreeMap<>(values)
        .forEach((key, value) ->
            text.append("syz_diff_%s{%s=\"%s\"} %s\n".formatted(name, label, key, value)));
  }

  private void head(String name, String help) {
    String type = name.endsWith("_total") ? "counter" : "gauge";
    text.append("# HELP syz_diff_%s %s\n# TYPE syz_diff_%s %s\n".formatted(name, help, name, type));
  }
}
