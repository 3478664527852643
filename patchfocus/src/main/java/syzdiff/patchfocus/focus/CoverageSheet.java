package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FunctionCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.State;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.patchfocus.series.ChangedLine;

/** Fills in the state of each changed line and function from the points that were hit. */
record CoverageSheet(List<FilePlan> files, Goals goals) {
  private static final String INDIRECT = "judged by the code that differs from base";

  LongSet points() {
    LongSet points = new LongOpenHashSet(goals.targets());
    goals.functions().values().forEach(points::addAll);
    return points;
  }

  boolean hasUnchangedCode() {
    return files.stream()
        .flatMap(file -> file.lines().values().stream())
        .anyMatch(
            plan -> plan instanceof LinePlan.Unchanged || plan instanceof LinePlan.Definition);
  }

  PatchCoverage fill(LongFunction<@Nullable String> programThatReached) {
    String indirect = anyProgram(goals.indirectTargets(), programThatReached);
    return new PatchCoverage(
        files.stream()
            .map(file ->
                new FileCoverage(
                    file.path(),
                    file.lines().entrySet().stream()
                        .map(line ->
                            fill(line.getKey(), line.getValue(), indirect, programThatReached))
                        .toList()))
            .toList(),
        goals.functions().entrySet().stream()
            .map(function ->
                new FunctionCoverage(
                    function.getKey(),
                    !function.getValue().isEmpty(),
                    anyProgram(function.getValue(), programThatReached) != null))
            .toList());
  }

  private LineCoverage fill(
      ChangedLine line,
      LinePlan plan,
      @Nullable String indirect,
      LongFunction<@Nullable String> programThatReached) {
    return switch (plan) {
      case LinePlan.Watched watched ->
          run(
              line,
              anyProgram(watched.evidence(), programThatReached),
              watched.exact() ? null : INDIRECT);
      case LinePlan.Definition definition ->
          definition.macro() && !goals.indirectTargets().isEmpty()
              ? run(line, indirect, INDIRECT)
              : fixed(line, State.NOT_CODE, null, "a declaration");
      case LinePlan.Unchanged unchanged ->
          fixed(line, State.NOT_CODE, null, "compiles to the same code as in base");
      case LinePlan.NotInstrumented blind -> fixed(line, State.NOT_INSTRUMENTED, null, blind.why());
      case LinePlan.NotBuilt absent -> fixed(line, State.NOT_BUILT, absent.option(), absent.why());
      case LinePlan.NotCode text -> fixed(line, State.NOT_CODE, null, text.why());
    };
  }

  private static LineCoverage run(
      ChangedLine line, @Nullable String program, @Nullable String note) {
    State state = program == null ? State.NOT_REACHED : State.REACHED;
    return new LineCoverage(line.line(), line.text(), state, program, null, note);
  }

  private static LineCoverage fixed(
      ChangedLine line, State state, @Nullable String option, @Nullable String note) {
    return new LineCoverage(line.line(), line.text(), state, null, option, note);
  }

  private static @Nullable String anyProgram(
      LongSet points, LongFunction<@Nullable String> programs) {
    return points.longStream().mapToObj(programs).filter(Objects::nonNull).findFirst().orElse(null);
  }
}
