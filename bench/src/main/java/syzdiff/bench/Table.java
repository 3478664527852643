package syzdiff.bench;

import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** The figures so far as a Markdown table, with each target and whether it is met. */
final class Table {
  /** Stands for a figure that was not measured. Whatever is computed from it is the same. */
  private static final double NONE = Double.NaN;

  private final StringBuilder text = new StringBuilder();
  private final Results results;

  private record Goal(String words, double bound, boolean upper) {
    static final Goal NO = new Goal("", NONE, false);

    static Goal atLeast(String words, double bound) {
      return new Goal(words, bound, false);
    }

    static Goal atMost(double bound) {
      return new Goal("at most " + number(bound), bound, true);
    }

    String judge(double value) {
      if (Double.isNaN(value) || Double.isNaN(bound)) {
        return "";
      }
      return (upper ? value <= bound : value >= bound) ? "yes" : "no";
    }
  }

  private Table(Results results) {
    this.results = results;
  }

  static String of(Results results, List<String> peerPatches) {
    Table table = new Table(results);
    table.line("Measure", "Upstream", "Ours", "Target", "Met");
    table.line("---", "---:", "---:", "---", "---");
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
    table.real("Start to first program, s", "start", "cold");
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
    row("Ten calls, programs/s", peer, ours, Goal.atLeast("10 times upstream", 10 * peer));
    row("… with all coverage sent", peer, get("throughput", "covered"), Goal.NO);
    row("… and a new process for each", peer, get("throughput", "fresh"), Goal.NO);
    row("C loop with fork, rounds/s", NONE, get("ceiling", "fork"), Goal.NO);
    row("C loop with vfork", NONE, vfork, Goal.NO);
    row("C loop in one process", NONE, get("ceiling", "process"), Goal.NO);
    row(
        "Ten calls, % of the vfork loop",
        100 * peer / vfork, 100 * ours / vfork, Goal.atLeast("at least 70", 70));
  }

  private void fuzzing() {
    double calls = get("peer-fuzzing", "calls");
    double coverage = get("peer-replay", "coverage");
    both("Fuzzing, programs/s", "programs", Goal.NO);
    both("Fuzzing, calls/s", "calls", Goal.atLeast("8 times upstream", 8 * calls));
    row(
        "Coverage points of the corpus, replayed",
        coverage,
        get("replay", "coverage"),
        Goal.atLeast("1.3 times upstream", 1.3 * coverage));
    both("… by each tool's own count", "coverage", Goal.NO);
    both("Programs in the corpus", "corpus", Goal.NO);
  }

  private void delays() {
    double start = get("peer-fuzzing", "start");
    double recovery = get("peer-fuzzing", "recovery");
    row("Command to first program, s", start, get("start-up", "cold"), Goal.atMost(20));
    row("… with saved VM states", NONE, get("start-up", "warm"), Goal.atMost(8));
    row("Crash to fuzzing again, s", recovery, get("recovery", "seconds"), Goal.atMost(2));
  }

  private void host() {
    both("Host CPU for each VM, % of a core", "cpu", Goal.atMost(10));
    both("Host memory, MB", "memory", Goal.atMost(500));
    row("… with 50,000 programs", NONE, get("large-corpus", "memory"), Goal.atMost(1500));
    row("… and its host CPU for each program, µs", NONE, get("large-corpus", "micros"), Goal.NO);
    for (int vms : List.of(2, 64)) {
      String measure = "stand-in-" + vms;
      Goal fed = vms == 2 ? Goal.NO : Goal.atLeast("1,000 for each", 1000.0 * vms);
      row(vms + " stand-in VMs, programs/s", NONE, get(measure, "programs"), fed);
      row("… host CPU for each program, µs", NONE, get(measure, "micros"), Goal.NO);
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
    line("`" + patch + "`, first program to crash, s", first, "-", "", "");
    if (crash.isPresent()) {
      double verdict = get(measure, "verdict");
      line(
          "… crash to verdict, without the wait",
          Double.isNaN(verdict) ? "none" : number(verdict),
          "-",
          "",
          "");
      row("… the fixed wait before reproducing", get(measure, "waited"), NONE, Goal.NO);
    }
  }

  private void both(String name, String figure, Goal goal) {
    row(name, get("peer-fuzzing", figure), get("fuzzing", figure), goal);
  }

  private void row(String name, double peer, double ours, Goal goal) {
    if (!Double.isNaN(peer) || !Double.isNaN(ours)) {
      line(name, number(peer), number(ours), goal.words(), goal.judge(ours));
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
