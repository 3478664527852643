package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.Inference;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.State;
import syzdiff.patchfocus.lines.CheckPlan;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.prog.api.Internal;

/**
 * The lines that a series removes or changes, mapped to the base kernel. Any input runs the lines
 * beside a check that is gone, so base has to show that some input tripped it. Thread-safe.
 */
@Internal
public final class RemovedCode {
  static final RemovedCode NONE = new RemovedCode(List.of(), Map.of(), List.of(), LongSet.of());

  private final List<FilePlan> files;
  private final Map<SourceLine, CheckPlan> checks;
  private final LongSet functionPoints;
  private final LongSet required = new LongOpenHashSet();
  private final LongSet evidence = new LongOpenHashSet();
  private final Inferences inferences;

  /** {@code files} has the removed lines alone, and {@code checks} the checks among them. */
  RemovedCode(
      List<FilePlan> files,
      Map<SourceLine, CheckPlan> checks,
      List<Inference> candidates,
      LongSet functionPoints) {
    this.files = files;
    this.checks = checks;
    this.functionPoints = functionPoints;
    for (CheckPlan check : checks.values()) {
      if (check instanceof CheckPlan.Required needed) {
        needed.proofs().forEach(proof -> required.addAll(proof.nearest()));
      }
    }
    evidence.addAll(required);
    for (FilePlan file : files) {
      for (LinePlan plan : file.lines().values()) {
        if (plan instanceof LinePlan.Watched watched) {
          evidence.addAll(watched.evidence());
        }
      }
    }
    inferences = new Inferences(candidates, evidence);
  }

  /** The real points that base's guests must watch. */
  public long[] watchPoints() {
    LongSet points = new LongOpenHashSet(evidence);
    points.addAll(functionPoints);
    inferences.replaceByRealPoints(points);
    return points.longStream().sorted().toArray();
  }

  /** Adds the inferred points that follow from all the watched points that one call hit. */
  public long[] withInferred(long[] watched) {
    return inferences.apply(watched);
  }

  /** Every point that {@link #coverage} asks about, and the required ones. Some are inferred. */
  public LongSet evidencePoints() {
    return LongSets.unmodifiable(evidence);
  }

  /**
   * The points to steer base to: the branches of the required checks. Where the compiler merged a
   * removed operand with one that stays, the branch is here, although taking it proves nothing.
   */
  public LongSet requiredPoints() {
    return LongSets.unmodifiable(required);
  }

  /** The points of the functions that hold a required branch. */
  public LongSet functionPoints() {
    return LongSets.unmodifiable(functionPoints);
  }

  /** {@code programThatReached} gives the id of a program that hit a point of base, or null. */
  public List<RemovedLine> coverage(LongFunction<@Nullable String> programThatReached) {
    List<RemovedLine> lines = new ArrayList<>();
    for (FileCoverage file : CoverageSheet.ofLines(files, null, programThatReached, true)) {
      for (LineCoverage line : file.lines()) {
        lines.add(
            switch (checks.get(new SourceLine(file.path(), line.line()))) {
              case null -> optional(file.path(), line, line.note());
              case CheckPlan.Waived waived -> optional(file.path(), line, waived.why());
              case CheckPlan.Required check ->
                  required(file.path(), line, check, programThatReached);
              case CheckPlan.Invisible check ->
                  new RemovedLine(
                      file.path(),
                      line.line(),
                      line.text(),
                      State.NOT_INSTRUMENTED,
                      null,
                      true,
                      check.why());
            });
      }
    }
    return lines;
  }

  private static RemovedLine optional(String path, LineCoverage line, @Nullable String note) {
    return new RemovedLine(
        path, line.line(), line.text(), line.state(), line.program(), false, note);
  }

  private static RemovedLine required(
      String path,
      LineCoverage line,
      CheckPlan.Required check,
      LongFunction<@Nullable String> programs) {
    List<String> invisible = new ArrayList<>();
    List<String> missed = new ArrayList<>();
    List<String> taken = new ArrayList<>();
    String program = null;
    for (CheckPlan.Proof proof : check.proofs()) {
      program = CoverageSheet.anyProgram(proof.points(), programs);
      (proof.points().isEmpty() ? invisible : program == null ? missed : taken).add(proof.what());
    }
    State state;
    String note;
    if (!invisible.isEmpty()) {
      state = State.NOT_INSTRUMENTED;
      note = "KCOV cannot tell when " + String.join(", or when ", invisible);
    } else if (!missed.isEmpty()) {
      state = State.NOT_REACHED;
      note = "needs an input for which " + String.join(", and one for which ", missed);
    } else {
      state = State.REACHED;
      note = "had an input for which " + String.join(", and one for which ", taken);
    }
    return new RemovedLine(
        path, line.line(), line.text(), state, state == State.REACHED ? program : null, true, note);
  }
}
