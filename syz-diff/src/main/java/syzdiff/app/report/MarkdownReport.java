package syzdiff.app.report;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.app.result.RunResult;
import syzdiff.app.text.PlainText;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;

/** A comment for a pull request. */
final class MarkdownReport {
  /** Forges refuse comments of more than about 64 KiB. */
  private static final int MAX_FINDINGS = 10;

  private static final int MAX_BLOCK_CHARS = 2500;
  private static final int MAX_FRAMES = 12;
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*_{}\\[\\]<>#!|~&$]|:(?=//)|(?<=www)\\.");

  private MarkdownReport() {}

  static String of(RunResult result) {
    StringBuilder out = new StringBuilder();
    out.append("## syz-diff: ").append(result.verdict().label()).append("\n\n");
    out.append(text(result.reason())).append("\n\n");
    if (!Phrases.retests(result).isEmpty()) {
      out.append("### Findings of the earlier version\n\n");
      list(out, Phrases.retests(result));
    }
    result.findings().stream().limit(MAX_FINDINGS).forEach(f -> finding(out, result, f));
    if (result.findings().size() > MAX_FINDINGS) {
      out.append(result.findings().size() - MAX_FINDINGS)
          .append(" more findings are in the full report.\n\n");
    }
    out.append("### What was tested\n\n").append(text(Phrases.work(result))).append("\n\n");
    list(
        out,
        Stream.concat(Phrases.gaps(result).stream(), Phrases.caveats(result).stream()).toList());
    return out.toString().stripTrailing() + "\n";
  }

  private static void finding(StringBuilder out, RunResult result, Finding finding) {
    out.append("### ")
        .append(finding.status().label())
        .append(": ")
        .append(text(finding.title()))
        .append("\n\n");
    list(out, Phrases.evidence(result, finding));
    block(
        out, "Stack (* marks changed code)", String.join("\n", Phrases.stack(finding, MAX_FRAMES)));
    Reproducer reproducer = finding.reproducer();
    if (!finding.calls().isEmpty()) {
      block(out, "Calls (! marks a difference)", String.join("\n", Phrases.callTable(finding)));
    } else if (reproducer != null) {
      block(out, "Reproducer", reproducer.program());
    }
    Phrases.rerun(".", finding)
        .ifPresent(command -> block(out, "To run it again, in the workdir", command));
  }

  private static void list(StringBuilder out, List<String> items) {
    items.forEach(item -> out.append("- ").append(text(item)).append('\n'));
    out.append('\n');
  }

  private static void block(StringBuilder out, String heading, String content) {
    if (content.isBlank()) {
      return;
    }
    String body = Ascii.truncate(PlainText.block(content).stripTrailing(), MAX_BLOCK_CHARS, "...");
    String fence = "```";
    while (body.contains(fence)) {
      fence += "`";
    }
    out.append("%s:\n\n%stext\n%s\n%s\n\n".formatted(text(heading), fence, body, fence));
  }

  /** Escapes markup, and breaks up mentions so that nobody is notified. */
  private static String text(String untrusted) {
    return MARKUP.matcher(PlainText.line(untrusted)).replaceAll("\\\\$0").replace("@", "@&#8203;");
  }
}
