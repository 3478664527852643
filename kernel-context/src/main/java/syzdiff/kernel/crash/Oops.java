package syzdiff.kernel.crash;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The lines of one report, cut out of the console.
 *
 * @param lead the banner and message that precede the header
 * @param body the header and what follows
 * @param end the index of the first console line after it
 */
record Oops(Header header, List<ConsoleLine> lead, List<ConsoleLine> body, int end) {
  /** Console lines, of any CPU, that a report may span. Lockdep's longest have several hundred. */
  static final int MAX_LINES = 2000;

  /** How far before its header a report's banner may be, given other CPUs' lines. */
  private static final int MAX_LEAD = 8;

  /** A fault while printing one adds another count. With no bound, parsing would be quadratic. */
  private static final int MAX_CONTINUATIONS = 8;

  private static final Pattern BANNER = Pattern.compile("={20,}+|-++\\[ cut here \\]-++");

  /** Sanitizers close with a rule of 66 characters (KMSAN: 53). */
  private static final Pattern LAST_LINE =
      Pattern.compile(
          "={66}$|={53}$|---\\[ end (?:trace|Kernel panic)|Kernel Offset: |Rebooting in \\d");

  static boolean isLastLine(ConsoleLine line) {
    return LAST_LINE.matcher(line.message()).lookingAt();
  }

  static Oops at(List<ConsoleLine> console, int start, Header header) {
    ConsoleLine first = console.get(start);
    List<ConsoleLine> body = new ArrayList<>(List.of(first));
    boolean traced = false;
    int continuations = 0;
    int end = start + 1;
    while (end < Math.min(console.size(), start + MAX_LINES)) {
      ConsoleLine line = console.get(end);
      // A stalled CPU prints its own stack, at the request of the one that noticed.
      if (line.caller().equals(first.caller()) || header.kind() == CrashKind.STALL) {
        // "Oops: ... [#1]" is a header when alone, but also the middle of most fatal reports.
        boolean continuation =
            !traced
                && (line.text().contains(" [#") || RustPanics.continues(first, line))
                && ++continuations <= MAX_CONTINUATIONS;
        if (!continuation && Headers.of(line.message()).isPresent()) {
          break;
        }
        body.add(line);
        traced |= line.message().equals(Trace.HEADING);
        if (isLastLine(line)) {
          end++;
          break;
        }
      }
      end++;
    }
    return new Oops(header, lead(console, start), body, end);
  }

  private static List<ConsoleLine> lead(List<ConsoleLine> console, int start) {
    List<ConsoleLine> lead = new ArrayList<>();
    for (int i = start - 1; i >= Math.max(0, start - MAX_LEAD); i--) {
      ConsoleLine line = console.get(i);
      if (!line.caller().equals(console.get(start).caller())) {
        continue;
      }
      lead.addFirst(line);
      if (BANNER.matcher(line.message()).matches()) {
        // Checks that end in BUG() print their reason before its banner.
        if (i > 0 && Headers.causeIn(console.get(i - 1).message()).isPresent()) {
          lead.addFirst(console.get(i - 1));
        }
        return lead;
      }
    }
    return List.of();
  }

  String text() {
    StringBuilder text = new StringBuilder();
    lead.forEach(line -> text.append(line.text()).append('\n'));
    body.forEach(line -> text.append(line.text()).append('\n'));
    return text.toString();
  }
}
