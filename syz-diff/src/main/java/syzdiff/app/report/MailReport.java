package syzdiff.app.report;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.james.mime4j.codec.EncoderUtil;
import org.apache.james.mime4j.util.MimeUtil;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.text.PlainText;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;

/** A plain-text reply that threads under the series. The sender adds the From header. */
final class MailReport {
  private static final int WIDTH = 72;
  private static final int MAX_FINDINGS = 20;
  private static final int MAX_FRAMES = 16;
  private static final String INDENT = "  ";
  private static final Pattern MESSAGE_ID = Pattern.compile("<[!-~&&[^<>]]{1,900}>");
  private static final Pattern ADDRESS = Pattern.compile("[\\w.+=-]{1,64}@[\\w.-]{1,255}");

  /** Lines that Patchwork, b4 or an mbox reader would take for a trailer, a diff or a new mail. */
  private static final Pattern LOADED = Pattern.compile("[\\w-]+:|From |diff |---|\\+\\+\\+|@@|#");

  private final List<String> lines = new ArrayList<>();

  private MailReport() {}

  static String of(RunResult result) {
    MailReport mail = new MailReport();
    mail.headers(result.provenance().series());
    mail.prose("The verdict of syz-diff is: " + result.verdict().label() + ". " + result.reason());
    result.findings().stream()
        .limit(MAX_FINDINGS)
        .forEach(finding -> mail.finding(result, finding));
    mail.prose(Phrases.work(result));
    mail.verbatim(Phrases.gaps(result));
    Phrases.caveats(result).forEach(mail::prose);
    if (result.verdict() == Verdict.REGRESSION) {
      mail.prose("If you fix this in a separate patch, you may add:");
      mail.verbatim(List.of("Reported-by: syz-diff"));
    }
    return String.join("\n", mail.lines).stripTrailing() + "\n";
  }

  private void headers(Provenance.@Nullable SeriesInfo series) {
    String subject = series == null ? "syz-diff result" : "Re: " + PlainText.line(series.subject());
    int used = "Subject: ".length();
    String encoded = EncoderUtil.encodeIfNecessary(subject, EncoderUtil.Usage.TEXT_TOKEN, used);
    lines.add("Subject: " + MimeUtil.fold(encoded, used).replace("\r\n", "\n"));
    if (series != null) {
      ADDRESS
          .matcher(series.author())
          .results()
          .reduce((first, last) -> last)
          .ifPresent(address -> lines.add("To: " + address.group()));
      if (MESSAGE_ID.matcher(series.messageId()).matches()) {
        lines.add("In-Reply-To: " + series.messageId());
        lines.add("References: " + series.messageId());
      }
    }
    lines.add("MIME-Version: 1.0");
    lines.add("Content-Type: text/plain; charset=UTF-8");
    lines.add("Content-Transfer-Encoding: 8bit");
    lines.add("");
  }

  private void finding(RunResult result, Finding finding) {
    prose("[" + finding.status().label() + "] " + finding.title());
    Phrases.evidence(result, finding).forEach(this::prose);
    section("The stack, with * on changed code:", Phrases.stack(finding, MAX_FRAMES));
    Reproducer reproducer = finding.reproducer();
    if (!finding.calls().isEmpty()) {
      section("The calls, with ! on those that differ:", Phrases.callTable(finding));
    } else if (reproducer != null) {
      section(
          "The reproducer (join the lines that end in a backslash):",
          reproducer.program().lines().toList());
    }
  }

  private void section(String heading, List<String> content) {
    if (!content.isEmpty()) {
      prose(heading);
      verbatim(content);
    }
  }

  private void prose(String text) {
    int room = WIDTH - INDENT.length();
    String rest = PlainText.line(text).strip();
    while (!rest.isEmpty()) {
      int space = rest.length() <= room ? rest.length() : rest.lastIndexOf(' ', room);
      int end = space > 0 ? space : room;
      String line = rest.substring(0, end);
      lines.add(LOADED.matcher(line).lookingAt() ? INDENT + line : line);
      rest = rest.substring(end).stripLeading();
    }
    lines.add("");
  }

  private void verbatim(List<String> content) {
    for (String line : content) {
      List<String> pieces =
          Splitter.fixedLength(WIDTH - INDENT.length() - 1).splitToList(PlainText.line(line));
      for (int i = 0; i < pieces.size(); i++) {
        lines.add(INDENT + pieces.get(i) + (i < pieces.size() - 1 ? "\\" : ""));
      }
    }
    if (!content.isEmpty()) {
      lines.add("");
    }
  }
}
