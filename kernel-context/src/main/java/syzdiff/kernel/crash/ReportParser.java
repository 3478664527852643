package syzdiff.kernel.crash;

import com.google.common.base.Splitter;
import com.google.re2j.Pattern;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.kernel.crash.ConsoleLine.Origin;
import syzdiff.kernel.crash.Header.Stack;
import syzdiff.prog.error.UserException;

/**
 * Finds the first crash in console output. Thread-safe. Time is linear in the input: a line counts
 * up to 1,024 characters and a report up to 2,000 lines.
 */
public final class ReportParser {
  /** Each line is held in memory, however short it is. */
  static final int MAX_CONSOLE_LINES = 2_000_000;

  /** So many prefixed lines show that this kernel prefixes all of its own. */
  private static final int PREFIXED_LINES = 3;

  /** A report is printed in one burst; a kernel that talks this much later has outlived it. */
  private static final double BURST_SECONDS = 2;

  /** Panics that only follow another report. */
  private static final Pattern SECONDARY_PANIC =
      Pattern.compile("^kernel panic: .*(panic_on_|Fatal exception|hung_task|softlockup|LOCKUP)");

  private static final Pattern TIMESTAMP = Pattern.compile("\\[ *NUM\\.(NUM|ADDR)\\]");

  private final List<Pattern> suppressions;
  private final List<Pattern> ignores;
  private final List<Pattern> interests;

  public ReportParser(CrashFilters filters) {
    suppressions = filters.suppressions().stream().map(Pattern::compile).toList();
    ignores = filters.ignores().stream().map(Pattern::compile).toList();
    interests = filters.interests().stream().map(Pattern::compile).toList();
  }

  /**
   * Whether a report may start at this line. Only {@link #parse}, given some earlier output too,
   * can tell it from a program's imitation.
   */
  public boolean startsReport(String line) {
    ConsoleLine parsed = ConsoleLine.of(line);
    return parsed.origin() != Origin.USER
        && Headers.of(parsed.message()).isPresent()
        && !matchesAny(ignores, parsed.text());
  }

  /** Whether this line, seen after the start of a report of any kind, completes it. */
  public boolean endsReport(String line) {
    ConsoleLine parsed = ConsoleLine.of(line);
    return parsed.origin() != Origin.USER && Oops.isLastLine(parsed);
  }

  /**
   * As {@link #endsReport(String)}, but knowing the report's first line: other tasks' output cannot
   * end it, and the kinds with no closing line, such as lockdep's, end with their stack.
   */
  public boolean endsReport(String firstLine, String line) {
    ConsoleLine first = ConsoleLine.of(firstLine);
    ConsoleLine last = ConsoleLine.of(line);
    if (last.origin() != first.origin() || !last.caller().equals(first.caller())) {
      return last.origin() != Origin.USER && last.message().startsWith("Kernel Offset: ");
    }
    return Oops.isLastLine(last)
        || (last.message().equals("</TASK>")
            && Headers.of(first.message()).filter(ReportParser::endsWithStack).isPresent());
  }

  private static boolean endsWithStack(Header header) {
    return switch (header.kind()) {
      case LOCKDEP, ATOMIC_SLEEP, HUNG_TASK, STALL -> true;
      default -> false;
    };
  }

  /**
   * The first crash. Later ones are usually its consequences.
   *
   * @throws UserException if there are too many lines, far more than a monitor keeps
   */
  public Optional<Report> parse(String console) {
    List<ConsoleLine> lines = kernelLines(console);
    int next = 0;
    while (next < lines.size()) {
      int start = next++;
      Optional<Header> header = Headers.of(lines.get(start).message());
      if (header.isEmpty()) {
        continue;
      }
      Oops oops = Oops.at(lines, start, header.get());
      Trace trace = Trace.of(oops);
      if (matchesAny(ignores, lines.get(start).text())) {
        // Its own "Oops:" line must not start a report in its place.
        boolean alone = oops.end() - start == oops.body().size();
        next = alone ? oops.end() : next;
      } else if (!isImitation(oops, trace, start > 0)) {
        return Optional.of(report(oops, trace));
      }
    }
    return Optional.empty();
  }

  /** Whether the config's suppressions or interests drop this crash. Symbolise it first. */
  public boolean isSuppressed(Report report, String console) {
    if (matchesAny(suppressions, console) || matchesAny(suppressions, report.title())) {
      return true;
    }
    Stream<String> titles = Stream.concat(Stream.of(report.title()), report.altTitles().stream());
    Stream<String> files = report.frames().stream().map(Frame::file).filter(Objects::nonNull);
    return !interests.isEmpty()
        && Stream.concat(titles, files).noneMatch(name -> matchesAny(interests, name));
  }

  private static boolean matchesAny(List<Pattern> patterns, String text) {
    return patterns.stream().anyMatch(pattern -> pattern.matcher(text).find());
  }

  private static List<ConsoleLine> kernelLines(String console) {
    if (console.length() > MAX_CONSOLE_LINES
        && console.lines().skip(MAX_CONSOLE_LINES).findAny().isPresent()) {
      throw new UserException(
          "the log has over " + MAX_CONSOLE_LINES + " lines. Pass only the part around the crash.");
    }
    List<ConsoleLine> lines =
        Splitter.on('\n').splitToStream(console).map(ConsoleLine::of).toList();
    boolean prefixed =
        lines.stream().filter(line -> line.origin() != Origin.BARE).count() >= PREFIXED_LINES;
    return lines.stream()
        .filter(
            line -> line.origin() == Origin.PRINTK || (line.origin() == Origin.BARE && !prefixed))
        .toList();
  }

  /** A real header loses its stack only when the output stops, and has its banner even then. */
  private static boolean isImitation(Oops oops, Trace trace, boolean hasEarlierOutput) {
    if (trace.found()
        || oops.header().stack() == Stack.OPTIONAL
        || oops.body().stream().anyMatch(line -> line.message().startsWith("CPU: "))) {
      return false;
    }
    ConsoleLine last = oops.body().getLast();
    boolean outlived = last.seconds() - oops.body().getFirst().seconds() > BURST_SECONDS;
    boolean needsBanner =
        switch (oops.header().kind()) {
          case KASAN, KMSAN, KCSAN, KFENCE, UBSAN, WARNING -> true;
          default -> false;
        };
    return outlived || (needsBanner && hasEarlierOutput && oops.lead().isEmpty());
  }

  private static Report report(Oops oops, Trace trace) {
    Header header = oops.header();
    if (header.kind() == CrashKind.WARNING || header.kind() == CrashKind.BUG) {
      header =
          oops.lead().stream()
              .flatMap(line -> Headers.causeIn(line.message()).stream())
              .findFirst()
              .orElse(header);
    }
    String template = Titles.template(header, oops.body().getFirst().message(), oops);
    Optional<String> guilty = Guilt.function(header.kind(), trace.frames());
    List<String> titles = Titles.all(header.kind(), template, guilty);
    boolean corrupted =
        trace.mixed()
            || (!trace.found() && header.stack() != Stack.OPTIONAL)
            || (guilty.isEmpty() && template.contains(Header.FUNCTION))
            || SECONDARY_PANIC.matcher(template).find()
            || TIMESTAMP.matcher(template).find();
    return new Report(
        titles.getFirst(),
        titles.subList(1, titles.size()),
        header.kind(),
        corrupted,
        trace.ownFrames(),
        oops.text());
  }
}
