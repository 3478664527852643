package syzdiff.prog.text;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Target;

/** The log of the programs that ran before a crash, with console output in between or after. */
public final class ExecutionLog {
  /** Real crash logs have a few megabytes. */
  public static final int MAX_LENGTH = 64 << 20;

  /** Real crash logs have hundreds. */
  static final int MAX_PROGRAMS = 100_000;

  private static final long MAX_EXPANDED_BYTES = 256 << 20;

  private static final String OPENING = "executing program ";
  private static final Pattern PROCESS = Pattern.compile(OPENING + "(\\d{1,9})");
  private static final Pattern ID = Pattern.compile("\\(id=(\\d{1,18})\\)");
  private static final Pattern FAULT =
      Pattern.compile("fault-call:(\\d{1,9}) fault-nth:(\\d{1,9})");
  private static final Pattern AGE_PART =
      Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?)(h|ms|m|s|µs|ns)");
  private static final Map<String, Double> NANOS =
      Map.of("h", 3600e9, "m", 60e9, "s", 1e9, "ms", 1e6, "µs", 1e3, "ns", 1.0);

  /**
   * One program of a log.
   *
   * @param age how long before the end of the log it started; zero if the log does not say
   * @param process the test process that ran it
   * @param id its number among the VM's programs; 0 if the log does not say
   */
  public record Entry(Duration age, int process, long id, Program program) {}

  private ExecutionLog() {}

  /** The start of a crash log: a heading, then the entries. Console output may be appended. */
  public static String format(List<Entry> entries) {
    StringBuilder out = new StringBuilder("last executing test programs:\n\n");
    for (Entry entry : entries) {
      double seconds = entry.age().toMillis() / 1e3;
      out.append(String.format(Locale.ROOT, "%.3fs ago: ", seconds))
          .append(OPENING + entry.process() + " (id=" + entry.id() + "):\n")
          .append(ProgramText.format(entry.program()))
          .append('\n');
    }
    return out.toString();
  }

  /**
   * Reads the programs leniently, and skips each line that is no call. Calls before the first
   * opening line form an entry too, so a plain program is a log.
   *
   * @throws ProgramSyntaxException only if the log is over a size limit
   */
  public static List<Entry> parse(Target target, String log) {
    if (log.length() > MAX_LENGTH) {
      throw new ProgramSyntaxException(
          "an execution log has at most " + (MAX_LENGTH >> 20) + " MiB");
    }
    List<Entry> entries = new ArrayList<>();
    Budget budget = new Budget(MAX_EXPANDED_BYTES);
    ProgramReader reader = new ProgramReader(target, Strictness.LENIENT, new Addresses(), budget);
    String opening = "";
    int openings = 0;
    Iterator<String> lines = log.lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = lines.next();
      if (line.contains(OPENING)) {
        if (++openings > MAX_PROGRAMS) {
          throw new ProgramSyntaxException(
              "an execution log has at most " + MAX_PROGRAMS + " programs");
        }
        finish(opening, reader.program(), entries);
        reader = new ProgramReader(target, Strictness.LENIENT, new Addresses(), budget);
        opening = line;
      } else if (line.indexOf('(') > 0) {
        try {
          reader.add(line, number);
        } catch (ProgramSyntaxException notACall) {
          if (budget.isExhausted() || reader.isFull()) {
            throw notACall;
          }
        }
      }
    }
    finish(opening, reader.program(), entries);
    return List.copyOf(entries);
  }

  private static void finish(String opening, Program program, List<Entry> entries) {
    if (!program.isEmpty()) {
      int process = (int) number(PROCESS, opening);
      entries.add(
          new Entry(age(opening), process, number(ID, opening), withFault(opening, program)));
    }
  }

  private static long number(Pattern pattern, String opening) {
    Matcher matcher = pattern.matcher(opening);
    return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
  }

  private static Duration age(String opening) {
    double nanos = 0;
    Matcher part = AGE_PART.matcher(opening);
    while (part.find()) {
      nanos += Double.parseDouble(part.group(1)) * NANOS.getOrDefault(part.group(2), 0.0);
    }
    return Duration.ofNanos(Math.round(nanos));
  }

  /** Old logs give the injected fault on the opening line, and count its points from 0. */
  private static Program withFault(String opening, Program program) {
    Matcher fault = FAULT.matcher(opening);
    int index = fault.find() ? Integer.parseInt(fault.group(1)) : program.size();
    if (index >= program.size()) {
      return program;
    }
    Call call = program.call(index);
    int nth = Integer.parseInt(fault.group(2)) + 1;
    return program.withCall(
        index, call.withProperties(new CallProperties(nth, call.properties().async(), 0)));
  }
}
