package syzdiff.cluster.merge;

import com.google.common.collect.Ordering;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Stats;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FunctionCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;

/** The coverage, the options and the counters of several results together. */
final class Totals {
  /**
   * Of a line's states, the first of these stands. A line with no code of its own goes from not
   * reached to not code once the code around it has run.
   */
  private static final Ordering<PatchCoverage.State> PRECEDENCE =
      Ordering.explicit(
          PatchCoverage.State.REACHED,
          PatchCoverage.State.NOT_BUILT,
          PatchCoverage.State.NOT_INSTRUMENTED,
          PatchCoverage.State.NOT_CODE,
          PatchCoverage.State.NOT_REACHED);

  private Totals() {}

  static CoverageSummary coverage(List<RunResult> results) {
    record Place(int line, String text) {}
    Map<String, Map<Place, LineCoverage>> lines = new LinkedHashMap<>();
    Map<String, FunctionCoverage> functions = new LinkedHashMap<>();
    Map<String, String> programs = new TreeMap<>();
    for (RunResult result : results) {
      CoverageSummary coverage = result.patchCoverage();
      for (FileCoverage file : coverage.files()) {
        var ofFile = lines.computeIfAbsent(file.path(), path -> new LinkedHashMap<>());
        for (LineCoverage line : file.lines()) {
          ofFile.merge(
              new Place(line.line(), line.text()),
              line,
              (a, b) -> PRECEDENCE.compare(a.state(), b.state()) <= 0 ? a : b);
        }
      }
      for (FunctionCoverage function : coverage.functions()) {
        functions.merge(
            function.name(),
            function,
            (a, b) ->
                new FunctionCoverage(
                    a.name(), a.instrumented() || b.instrumented(), a.entered() || b.entered()));
      }
      programs.putAll(coverage.programs());
    }
    List<FileCoverage> files = new ArrayList<>();
    lines.forEach((path, of) -> files.add(new FileCoverage(path, List.copyOf(of.values()))));
    PatchCoverage all = new PatchCoverage(files, List.copyOf(functions.values()));
    return new CoverageSummary(all.reached(), all.reachable(), files, all.functions(), programs);
  }

  /** Those of the first result, with the highest bars that any worker was given. */
  static Options options(List<RunResult> results) {
    List<Options> all = results.stream().map(RunResult::options).toList();
    Options first = all.getFirst();
    return new Options(
        first.seed(),
        first.timeSeconds(),
        first.failFast(),
        first.cold(),
        first.noAim(),
        first.force(),
        all.stream().mapToDouble(Options::minCoverage).max().orElseThrow(),
        first.rerun(),
        first.debug(),
        first.verbosity(),
        all.stream().mapToInt(Options::minPrograms).max().orElseThrow(),
        first.noTrim());
  }

  /** Work adds up. Shards run side by side and overlap, so the time and the sizes do not. */
  static Stats stats(List<RunResult> results) {
    return results.stream().map(RunResult::stats).reduce(Stats.NONE, Totals::plus);
  }

  private static Stats plus(Stats a, Stats b) {
    Map<String, Integer> activities = new LinkedHashMap<>(a.activities());
    b.activities().forEach((name, count) -> activities.merge(name, count, Integer::sum));
    return new Stats(
        a.programs() + b.programs(),
        a.calls() + b.calls(),
        Math.max(a.seconds(), b.seconds()),
        a.basePrograms() + b.basePrograms(),
        a.compared() + b.compared(),
        Math.max(a.corpus(), b.corpus()),
        Math.max(a.coverage(), b.coverage()),
        earlier(a.firstProgramSeconds(), b.firstProgramSeconds()),
        earlier(a.firstReachSeconds(), b.firstReachSeconds()),
        activities);
  }

  private static @Nullable Double earlier(@Nullable Double a, @Nullable Double b) {
    return a == null || (b != null && b < a) ? b : a;
  }
}
