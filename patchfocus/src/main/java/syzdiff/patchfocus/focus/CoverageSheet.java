package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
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
  private static final String NO_OWN_CODE = "has no code of its own";

  LongSet points() {
    LongSet points = new LongOpenHashSet(goals.targets());
    goals.functions().values().forEach(points::addAll);
    return points;
  }

  /** The targets that would add to the coverage: those of lines and functions that did not run. */
  LongSet missing(LongPredicate wasHit) {
    LongSet missing = new LongOpenHashSet();
    Stream.concat(
            files.stream()
                .flatMap(file -> file.lines().values().stream())
                .flatMap(plan ->
                    plan instanceof LinePlan.Watched watched
                        ? Stream.of(watched.evidence())
                        : Stream.empty()),
            goals.functions().values().stream())
        .filter(points -> points.longStream().noneMatch(wasHit))
        .forEach(missing::addAll);
    return missing;
  }

  boolean hasUnchangedCode() {
    return files.stream()
        .flatMap(file -> file.lines().values().stream())
        .anyMatch(
            plan -> plan instanceof LinePlan.Unchanged || plan instanceof LinePlan.Definition);
  }

  PatchCoverage fill(LongFunction<@Nullable String> programThatReached, boolean booted) {
    return new PatchCoverage(
        ofLines(
            files,
            goals.indirectTargets().isEmpty() ? null : goals.indirectTargets(),
            programThatReached,
            booted),
        goals.functions().entrySet().stream()
            .map(function ->
                new FunctionCoverage(
                    function.getKey(),
                    !function.getValue().isEmpty(),
                    function.getValue().isEmpty()
                        ? booted && goals.runsAtBoot(function.getKey())
                        : anyProgram(function.getValue(), programThatReached) != null))
            .toList());
  }

  /** {@code macroPoints} stand in for a changed macro whose uses are unknown; null if none can. */
  static List<FileCoverage> ofLines(
      List<FilePlan> files,
      @Nullable LongSet macroPoints,
      LongFunction<@Nullable String> programThatReached,
      boolean booted) {
    String indirect = macroPoints == null ? null : anyProgram(macroPoints, programThatReached);
    List<FileCoverage> filled = new ArrayList<>();
    for (FilePlan file : files) {
      List<LineCoverage> lines = new ArrayList<>();
      file.lines()
          .forEach((line, plan) ->
              lines.add(
                  macroPoints != null && plan.equals(new LinePlan.Definition(true))
                      ? unplaced(line, indirect != null)
                      : fill(line, plan, programThatReached, booted)));
      filled.add(new FileCoverage(file.path(), List.copyOf(lines)));
    }
    return List.copyOf(filled);
  }

  private static LineCoverage fill(
      ChangedLine line,
      LinePlan plan,
      LongFunction<@Nullable String> programThatReached,
      boolean booted) {
    return switch (plan) {
      case LinePlan.Watched watched -> {
        String program = anyProgram(watched.evidence(), programThatReached);
        yield watched.exact() ? run(line, program) : unplaced(line, program != null);
      }
      case LinePlan.Definition definition -> fixed(line, State.NOT_CODE, null, "a declaration");
      case LinePlan.Boot boot ->
          fixed(line, booted ? State.REACHED : State.NOT_INSTRUMENTED, null, "runs only at boot");
      case LinePlan.Unchanged unchanged ->
          fixed(line, State.NOT_CODE, null, "compiles to the same code as in base");
      case LinePlan.NotInstrumented blind -> fixed(line, State.NOT_INSTRUMENTED, null, blind.why());
      case LinePlan.NotBuilt absent -> fixed(line, State.NOT_BUILT, absent.option(), absent.why());
      case LinePlan.NotCode text -> fixed(line, State.NOT_CODE, null, text.why());
    };
  }

  private static LineCoverage run(ChangedLine line, @Nullable String program) {
    State state = program == null ? State.NOT_REACHED : State.REACHED;
    return new LineCoverage(line.line(), line.text(), state, program, null, null);
  }

  /**
   * A line whose code is somewhere among the blocks that differ from base. While none of them has
   * run, neither has the line. After that nobody can tell, so it counts neither way.
   */
  private static LineCoverage unplaced(ChangedLine line, boolean differingCodeRan) {
    return differingCodeRan
        ? fixed(line, State.NOT_CODE, null, NO_OWN_CODE + "; some code that differs from base ran")
        : fixed(
            line,
            State.NOT_REACHED,
            null,
            NO_OWN_CODE + "; needs the code that differs from base to run");
  }

  private static LineCoverage fixed(
      ChangedLine line, State state, @Nullable String option, @Nullable String note) {
    return new LineCoverage(line.line(), line.text(), state, null, option, note);
  }

  static @Nullable String anyProgram(LongSet points, LongFunction<@Nullable String> programs) {
    return points.longStream().mapToObj(programs).filter(Objects::nonNull).findFirst().orElse(null);
  }
}
