package syzdiff.repro.behaviour;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.executor.csource.CReproducer;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/** Stores a finding in which the kernels answer differently, and reads back what differs. */
final class ChangeFiles {
  private static final Logger log = LoggerFactory.getLogger(ChangeFiles.class);

  private static final String DIFFERENCE = "difference.json";
  private static final String DATA = "data.json";
  private static final JsonMapper JSON = new JsonMapper();

  private ChangeFiles() {}

  static void write(Findings findings, String id, Difference difference) {
    findings.writeFile(id, DIFFERENCE, JSON.valueToTree(difference).toString());
  }

  static void write(Findings findings, String id, DataDifference difference) {
    findings.writeFile(id, DATA, JSON.valueToTree(difference).toString());
  }

  static Optional<Difference> difference(Findings findings, Finding finding) {
    return read(findings, finding, DIFFERENCE, Difference.class);
  }

  static Optional<DataDifference> data(Findings findings, Finding finding) {
    return read(findings, finding, DATA, DataDifference.class);
  }

  private static <T> Optional<T> read(
      Findings findings, Finding finding, String name, Class<T> type) {
    Optional<String> text = findings.file(finding.id(), name);
    try {
      return text.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(JSON.readValue(text.get(), type));
    } catch (JsonProcessingException e) {
      log.warn(
          "{} of \"{}\" is damaged, so it gets no blame, and no other call joins it",
          name,
          finding.title());
      return Optional.empty();
    }
  }

  /**
   * Publishes a finding with its reproducer, which showed it in these runs of the patched kernel.
   */
  static void publish(
      Lab lab, Finding.Builder finding, Program program, Tally tally, List<CallRow> rows) {
    Recipe recipe = Recipe.once(program);
    Reproducer reproducer =
        recipe.describe(lab.environment()).withStandalone(Reproducer.Standalone.UNCONFIRMED);
    String source =
        CReproducer.source(program, recipe.reproOptions(lab.environment()), lab.environment());
    finding
        .addCrashes(Side.PATCHED, 1)
        .runs(Side.PATCHED, tally, 0)
        .runs(Side.BASE, new Tally(0, tally.runs(), tally.boots()), 0)
        .reproducer(reproducer)
        .calls(rows);
    publish(
        lab,
        finding,
        Map.of(
            "repro.prog", reproducer.fileText(), "repro.c", source, "patched_report", table(rows)));
  }

  static void publish(Lab lab, Finding.Builder builder, Map<String, String> files) {
    Finding finding = withExposure(lab, builder).addFiles(files.keySet()).build();
    files.forEach((name, content) -> lab.findings().writeFile(finding.id(), name, content));
    lab.findings().put(finding);
  }

  static Finding.Builder withExposure(Lab lab, Finding.Builder finding) {
    for (Side side : Side.values()) {
      finding.evidence(side, finding.on(side).withExposure(lab.kernel(side).exposure().get()));
    }
    return finding;
  }

  static String table(List<CallRow> rows) {
    return rows.stream()
        .map(row ->
            "%s %s\n      patched: %s\n      base:    %s\n"
                .formatted(row.differs() ? "[!]" : "[=]", row.call(), row.patched(), row.base()))
        .collect(Collectors.joining());
  }
}
