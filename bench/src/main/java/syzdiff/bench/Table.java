package syzdiff.bench;

import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** The figures so far as a Markdown table. */
final class Table {
  /** Stands for a figure that was not measured. Whatever is computed from it is the same. */
  private static final double NONE = Double.NaN;

  private final StringBuilder text = new StringBuilder();
  private final Results results;

  private Table(Results results) {
    this.results = results;
  }

  static String of(Results results, List<String> peerPatches) {
    Table table = new Table(results);
    table.line("Measure", "Upstream", "Ours");
    table.line("---", "---:", "---:");
    table.tenCalls();
    table.fuzzing();
    table.delays();
    table.host();
    peerPatches.forEach(table::patch);
    return table.text.toString();
  }

  /** The figures of the real kernel, for the three tools. */
  static String ofRealKernel(Results results) {
    Table table = new Table(results);
    table.line("Real kernel", "Upstream", "OLD", "Ours");
    table.line("---", "---:", "---:", "---:");
    table.real("Command to first program, s", "start", "cold");
    table.real("… with saved VM states", "warm", "warm");
    table.real("Programs/s on the patched kernel", "programs", "programs");
    table.real("Calls/s", "calls", "calls");
    table.real("Host memory, MB", "memory", "memory");
    return table.text.toString();
  }

  private void real(String name, String peerFigure, String figure) {
    line(
        name,
        number(get("peer-real", peerFigure)),
        number(get("old-real", figure)),
        number(get("real", figure)));
  }

  private void tenCalls() {
    double peer = get("peer-throughput", "programs");
    double ours = get("throughput", "fuzzing");
    double vfork = get("ceiling", "vfork");
    row("Ten calls, programs/s", peer, ours);
    row("… with all coverage sent", peer, get("throughput", "covered"));
    row("… and a new process for each", peer, get("throughput", "fresh"));
    row("C loop with fork, rounds/s", NONE, get("ceiling", "fork"));
    row("C loop with vfork", NONE, vfork);
    row("C loop in one process", NONE, get("ceiling", "process"));
    row("Ten calls, % of the vfork loop", 100 * peer / vfork, 100 * ours / vfork);
  }

  private void fuzzing() {
    double coverage = get("peer-replay", "coverage");
    both("Fuzzing, programs/s", "programs");
    both("Fuzzing, calls/s", "calls");
    row("Coverage points of the corpus, replayed", coverage, get("replay", "coverage"));
    both("… by each tool's own count", "coverage");
    both("Programs in the corpus", "corpus");
  }

  private void delays() {
    double start = get("peer-fuzzing", "start");
    double recovery = get("peer-fuzzing", "recovery");
    row("Command to first program, s", start, get("start-up", "cold"));
    row("… with saved VM states", NONE, get("start-up", "warm"));
    row("Crash to fuzzing again, s", recovery, get("recovery", "seconds"));
  }

  private void host() {
    both("Host CPU for each VM, % of a core", "cpu");
    both("Host memory, MB", "memory");
    row("… with 50,000 programs", NONE, get("large-corpus", "memory"));
    row("… and its host CPU for each program, µs", NONE, get("large-corpus", "micros"));
    for (int vms : List.of(2, 64)) {
      String measure = "stand-in-" + vms;
      row(vms + " stand-in VMs, programs/s", NONE, get(measure, "programs"));
      row("… host CPU for each program, µs", NONE, get(measure, "micros"));
    }
  }

  private void patch(String patch) {
    String measure = "peer-" + patch;
    if (!results.has(measure)) {
      return;
    }
    OptionalDouble crash = results.figure(measure, "crash");
    String none = "none in " + number(get(measure, "fuzzed"));
    String first = crash.isPresent() ? number(crash.getAsDouble()) : none;
    line("`" + patch + "`, first program to crash, s", first, "-");
    if (crash.isPresent()) {
      double verdict = get(measure, "verdict");
      line(
          "… crash to verdict, without the wait",
          Double.isNaN(verdict) ? "none" : number(verdict),
          "-");
      row("… the fixed wait before reproducing", get(measure, "waited"), NONE);
    }
  }

  private void both(String name, String figure) {
    row(name, get("peer-fuzzing", figure), get("fuzzing", figure));
  }

  private void row(String name, double peer, double ours) {
    if (!Double.isNaN(peer) || !Double.isNaN(ours)) {
      line(name, number(peer), number(ours));
    }
  }

  private void line(String... cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  private double get(String measure, String figure) {
    return results.figure(measure, figure).orElse(NONE);
  }

  private static String number(double value) {
    if (Double.isNaN(value)) {
      return "-";
    }
    return String.format(
        Locale.ROOT, value < 100 && value != Math.rint(value) ? "%.1f" : "%,.0f", value);
  }
}
