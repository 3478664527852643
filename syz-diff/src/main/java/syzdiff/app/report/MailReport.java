package syzdiff.app.report;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Verdict;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.saved.SavedRun;
import syzdiff.app.text.PlainText;
import syzdiff.app.text.UserFiles;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

/** A reply that is ready for {@code git send-email}, which adds the From header. */
final class MailReport {
  private static final int WIDTH = 72;
  private static final int MAX_FINDINGS = 20;
  private static final int MAX_FRAMES = 16;

  /** Lists refuse mails of more than about 100 KB, so only the first findings are given in full. */
  private static final int MAX_FULL_FINDINGS = 3;

  private static final int MAX_BLOCK_LINES = 150;

  /** A mail's line may have 998 bytes, and a character takes up to three. */
  private static final int MAX_LINE = 330;

  private static final int MAX_PLAIN_ATTACHMENT = 8 << 10;
  private static final String INDENT = "  ";

  /** Lines that Patchwork, b4 or an mbox reader would take for a trailer, a diff or a new mail. */
  private static final Pattern LOADED = Pattern.compile("[\\w-]+:|From |diff |---|\\+\\+\\+|@@|#");

  private final SavedRun run;
  private final RunResult result;
  private final List<String> lines = new ArrayList<>();
  private final MimeBody body = new MimeBody();

  private MailReport(SavedRun run) {
    this.run = run;
    this.result = run.result();
  }

  /**
   * @param workdir has the findings' files
   */
  static String of(RunResult result, Path workdir) {
    return String.join("\n", ReplyHeaders.of(result))
        + "\n"
        + new MailReport(new SavedRun(workdir, result)).body();
  }

  private String body() {
    prose("The verdict of syz-diff is: " + result.verdict().label() + ". " + result.reason());
    section("The findings of the earlier version:", Phrases.retests(result));
    List<Finding> findings = result.findings().stream().limit(MAX_FINDINGS).toList();
    int full = 0;
    for (Finding finding : findings) {
      prose("[" + finding.status().label() + "] " + finding.title());
      Phrases.evidence(result, finding).forEach(this::prose);
      boolean ofPatch =
          finding.status() != Status.AFFECTS_BOTH && finding.status() != Status.BASE_ONLY;
      if (ofPatch && full < MAX_FULL_FINDINGS) {
        report(finding);
        reproducer(finding, ++full == 1 ? "repro" : "repro-" + full);
      }
      Phrases.rerun(".", finding)
          .ifPresent(
              command -> section("To run it again, in the run's workdir:", List.of(command)));
    }
    if (full > 0) {
      build();
    }
    prose(Phrases.work(result));
    verbatim(Phrases.gaps(result));
    Phrases.caveats(result).forEach(this::prose);
    if (result.verdict() == Verdict.REGRESSION) {
      section(
          "If you fix this in a separate patch, you may add:", List.of("Reported-by: syz-diff"));
    }
    return body.around(String.join("\n", lines).stripTrailing() + "\n");
  }

  private void report(Finding finding) {
    if (!finding.calls().isEmpty()) {
      section("The calls, with ! on those that differ:", Phrases.callTable(finding));
    } else if (finding.kind() == FindingKind.BUILD_FAILURE
        || finding.kind() == FindingKind.BOOT_FAILURE) {
      List<String> log = run.file(finding, "patched_crash_log").orElse("").lines().toList();
      section(
          "The end of the log:",
          log.subList(Math.max(0, log.size() - MAX_BLOCK_LINES), log.size()));
    } else {
      run.file(finding, "patched_report")
          .ifPresentOrElse(
              text -> section("The kernel's report:", text.lines().toList()),
              () ->
                  section(
                      "The stack, with * on changed code:", Phrases.stack(finding, MAX_FRAMES)));
    }
  }

  private void reproducer(Finding finding, String name) {
    Reproducer reproducer = finding.reproducer();
    if (reproducer == null) {
      return;
    }
    String attached = attach(name + ".prog", reproducer.fileText());
    List<String> program = reproducer.program().lines().toList();
    if (!finding.calls().isEmpty()
        || program.size() > MAX_BLOCK_LINES
        || program.stream().anyMatch(line -> line.length() > MAX_LINE)) {
      prose("The reproducer is attached as %s.".formatted(attached));
    } else {
      section("The reproducer, which is also attached as %s:".formatted(attached), program);
    }
    run.file(finding, "repro.c")
        .ifPresent(source -> {
          String state =
              reproducer.standalone() == Reproducer.Standalone.CONFIRMED
                  ? ""
                  : ", but was not seen to show it";
          String file = attach(name + ".c", source);
          String unzip = file.equals(name + ".c") ? "" : "gunzip " + file + " && ";
          section(
              "Its C form is attached as %s%s. Run it only in a VM, as root."
                  .formatted(file, state),
              List.of("%sgcc -static -pthread -o repro %s.c && ./repro".formatted(unzip, name)));
        });
  }

  /** Returns the attachment's name. */
  private String attach(String name, String content) {
    if (content.length() <= MAX_PLAIN_ATTACHMENT) {
      body.attach(name, content);
      return name;
    }
    body.attachZipped(name, content);
    return name + ".gz";
  }

  private void build() {
    List<String> facts = new ArrayList<>();
    String version = result.provenance().patched().version();
    if (!version.isEmpty()) {
      facts.add("kernel:   " + version.strip());
    }
    Path file = RunSetup.kconfig(run.workdir(), Side.PATCHED);
    if (Files.isRegularFile(file)) {
      String config = UserFiles.readText(file, "the kernel's config");
      Optional.ofNullable(Kconfig.read(file).withoutPrefix().get("CC_VERSION_TEXT"))
          .ifPresent(compiler -> facts.add("compiler: " + CharMatcher.is('"').trimFrom(compiler)));
      facts.add("config:   attached as " + attach("config", config));
    }
    section("What was tested, on x86-64:", facts);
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

  /** Never wrapped, so that it can be copied. */
  private void verbatim(List<String> content) {
    content.stream()
        .limit(MAX_BLOCK_LINES)
        .forEach(line ->
            lines.add(
                (INDENT + Ascii.truncate(PlainText.line(line), MAX_LINE, "...")).stripTrailing()));
    if (content.size() > MAX_BLOCK_LINES) {
      lines.add(INDENT + "[%d more lines]".formatted(content.size() - MAX_BLOCK_LINES));
    }
    if (!content.isEmpty()) {
      lines.add("");
    }
  }
}
