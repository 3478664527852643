package syzdiff.selftests.outcome;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.selftests.outcome.TestResult.Outcome;

/** Reads KUnit's results from a console, and then those of the selftests that the tester ran. */
final class TestLog {
  private static final int MAX_OUTPUT = 64 << 10;
  private static final int KSFT_SKIP = 4;
  private static final Pattern KERNEL_PREFIX = Pattern.compile("^(?:\\[[ \\w.]++\\])++ ");
  private static final Pattern SUITE = Pattern.compile(" {4}# Subtest: (\\S++)");

  /** A suite's own result is not indented, and those of a case's parameters are indented twice. */
  private static final Pattern RESULT =
      Pattern.compile("( {4}|syz-diff\\| |)(not )?ok \\d++ (?:- )?+([^#]*+)(#.*+)?");

  private static final Pattern START = Pattern.compile("syz-diff starts (\\S++)");
  private static final Pattern END =
      Pattern.compile("syz-diff ends (?:it|with (\\d{1,3}) after (\\d{1,9}) ms)");
  private static final String BOOTED = "syz-diff has booted";

  /** KUnit suites are under their names, and selftests under their paths in the guest. */
  private final ListMultimap<String, TestResult> runs = ArrayListMultimap.create();

  private final long slowMillis;
  private Map<String, Outcome> cases = new LinkedHashMap<>();
  private final StringBuilder output = new StringBuilder();
  private @Nullable String current;
  private boolean booted;

  private TestLog(long slowMillis) {
    this.slowMillis = slowMillis;
  }

  /**
   * @param slowMillis a selftest that takes longer is {@link Outcome#SLOW}
   */
  static ListMultimap<String, TestResult> read(String console, long slowMillis) {
    TestLog log = new TestLog(slowMillis);
    console.lines().forEach(log::add);
    log.end(Outcome.UNFINISHED);
    return log.runs;
  }

  private void add(String raw) {
    String line = booted ? raw : KERNEL_PREFIX.matcher(raw).replaceFirst("");
    Matcher start = (booted ? START : SUITE).matcher(line);
    if (start.matches() || line.equals(BOOTED)) {
      end(Outcome.UNFINISHED);
      current = start.matches() ? (booted ? "root/" : "") + start.group(1) : null;
      booted |= line.equals(BOOTED);
    }
    if (current != null && output.length() < MAX_OUTPUT) {
      output.append(line.replaceFirst("^syz-diff\\| ", "")).append('\n');
    }
    Matcher result = RESULT.matcher(line);
    Matcher end = END.matcher(line);
    if (result.matches() && !booted && result.group(1).isEmpty()) {
      end(outcome(result));
    } else if (result.matches() && !result.group(3).isBlank()) {
      // Cases may share a name.
      cases.merge(
          result.group(3).strip(),
          outcome(result),
          (old, now) -> old == Outcome.FAILED ? old : now);
    } else if (end.matches()) {
      end(
          end.group(1) == null
              ? Outcome.UNFINISHED
              : ofExit(Integer.parseInt(end.group(1)), Long.parseLong(end.group(2))));
    }
  }

  private static Outcome outcome(Matcher result) {
    String directive = result.group(4);
    if (directive != null && directive.matches("(?i)#\\s*(SKIP|XFAIL|TODO).*")) {
      return Outcome.SKIPPED;
    }
    return result.group(2) == null ? Outcome.PASSED : Outcome.FAILED;
  }

  private Outcome ofExit(int status, long millis) {
    if (status == 0) {
      return millis > slowMillis ? Outcome.SLOW : Outcome.PASSED;
    }
    return status == KSFT_SKIP ? Outcome.SKIPPED : Outcome.FAILED;
  }

  private void end(Outcome whole) {
    if (current != null) {
      cases.put(TestResult.WHOLE, whole);
      runs.put(current, new TestResult(cases, output.toString()));
    }
    current = null;
    cases = new LinkedHashMap<>();
    output.setLength(0);
  }
}
