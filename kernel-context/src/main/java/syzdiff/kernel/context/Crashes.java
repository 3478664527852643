package syzdiff.kernel.context;

import com.google.common.base.Suppliers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import syzdiff.executor.rpc.Executed;
import syzdiff.kernel.crash.CrashFilters;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.crash.ReportParser;
import syzdiff.kernel.crash.Symbolizer;
import syzdiff.prog.text.ExecutionLog;

/**
 * Turns a dead guest's console and last programs into a {@link Crash}, under a config's filters.
 */
final class Crashes {
  private static final String AGENT_PREFIX = "syz-diff agent: ";
  private static final int CONSOLE_TAIL = 4096;

  private final ReportParser parser;
  private final Optional<Supplier<Symbolizer>> symbolizer;

  Crashes(CrashFilters filters, Path vmlinux) {
    parser = new ReportParser(filters);
    // Only interests need the files on the stack, and finding those takes a while.
    symbolizer =
        filters.interests().isEmpty()
            ? Optional.empty()
            : Optional.of(Suppliers.memoize(() -> new Symbolizer(vmlinux)));
  }

  ReportParser parser() {
    return parser;
  }

  /** The kernel's report, or for its panic over the agent's death, the agent's last words. */
  Optional<Report> reportIn(String console) {
    return parser
        .parse(console)
        .map(report ->
            report.kind() == CrashKind.AGENT_FAILURE
                ? synthetic(CrashKind.AGENT_FAILURE, lastWords(console), console)
                : report);
  }

  static Report synthetic(CrashKind kind, String detail, String console) {
    String title =
        switch (kind) {
          case NO_OUTPUT -> "no output from test machine";
          case LOST_CONNECTION -> "lost connection to test machine";
          default -> "agent failure";
        };
    String tail = console.substring(Math.max(0, console.length() - CONSOLE_TAIL));
    return Report.synthetic(kind, title, detail + "\n\n" + tail);
  }

  GuestLost lost(Report report, String console, List<Executed> history) {
    Report detailed = symbolizer.map(s -> s.get().symbolize(report, frame -> false)).orElse(report);
    return parser.isSuppressed(detailed, console)
        ? GuestLost.suppressed(report)
        : GuestLost.crashed(crash(report, console, history));
  }

  static Crash crash(Report report, String console, List<Executed> history) {
    Instant now = Instant.now();
    List<ExecutionLog.Entry> entries =
        history.stream()
            .filter(run -> !run.program().isEmpty())
            .map(run ->
                new ExecutionLog.Entry(
                    Duration.between(run.started(), now), 0, run.id(), run.program()))
            .toList();
    return new Crash(
        report,
        entries.stream().map(ExecutionLog.Entry::program).toList(),
        entries.isEmpty()
            ? console
            : ExecutionLog.format(entries) + "kernel console output:\n\n" + console,
        now);
  }

  private static String lastWords(String console) {
    int start = console.lastIndexOf(AGENT_PREFIX);
    return start < 0
        ? "the agent was killed"
        : console.substring(start).lines().findFirst().orElseThrow();
  }
}
