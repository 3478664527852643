package syzdiff.app.report;

import com.google.common.base.Ascii;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.app.result.RunResult;
import syzdiff.app.text.PlainText;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;

/** The closing summary for a terminal. Each finding starts a line with its status and title. */
public final class Summary {
  private static final int MAX_REPRODUCER_LINES = 15;
  private static final int MAX_WIDTH = 200;

  private Summary() {}

  public static String of(RunResult result) {
    List<String> lines = new ArrayList<>();
    Path workdir = Path.of(result.provenance().workdir());
    for (Finding finding : result.findings()) {
      lines.add(finding.status().label() + ": " + finding.title());
      Phrases.evidence(result, finding).forEach(line -> lines.add("  " + line));
      Reproducer reproducer = finding.reproducer();
      Stream<String> program =
          finding.calls().isEmpty() && reproducer != null
              ? reproducer.program().lines()
              : Phrases.callTable(finding).stream();
      program
          .limit(MAX_REPRODUCER_LINES)
          .forEach(line -> lines.add("    " + Ascii.truncate(line, MAX_WIDTH, "...")));
      if (!finding.files().isEmpty()) {
        lines.add("  Files: " + workdir.resolve("crashes").resolve(finding.id()));
      }
      Phrases.rerun(workdir.toString(), finding)
          .ifPresent(command -> lines.add("  Rerun: " + command));
      if (reproducer != null) {
        lines.add(
            "  Debug: syz-diff debug %s %.8s"
                .formatted(Phrases.shellWord(workdir.toString()), finding.id()));
      }
      lines.add("");
    }
    lines.addAll(Phrases.retests(result));
    lines.add(Phrases.work(result));
    Phrases.gaps(result).forEach(gap -> lines.add("  " + gap));
    lines.addAll(Phrases.caveats(result));
    lines.add("Report: " + workdir.resolve(Reports.HTML));
    lines.add("verdict: " + result.verdict().label() + ". " + result.reason());
    return lines.stream().map(PlainText::line).collect(Collectors.joining("\n", "", "\n"));
  }
}
