package syzdiff.repro.lab;

import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.kernel.crash.BugMatcher;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;

/**
 * What is known of the patch.
 *
 * @param renames from a function's name in the patched kernel to its name in base
 * @param reachedBy whether a run on the patched kernel, made with {@code Collect.COVERAGE}, went
 *     through changed code. Asking also counts the run in the coverage of the patch.
 * @param reachOf of a call on the patched kernel that has its watched points
 */
public record PatchFacts(
    Set<String> changedFunctions,
    Map<String, String> renames,
    BiPredicate<Program, Result> reachedBy,
    Function<CallResult, CallReach> reachOf) {
  public static final PatchFacts NONE =
      new PatchFacts(Set.of(), Map.of(), (program, result) -> false);

  /** With nothing known of single calls. */
  public PatchFacts(
      Set<String> changedFunctions,
      Map<String, String> renames,
      BiPredicate<Program, Result> reachedBy) {
    this(changedFunctions, renames, reachedBy, call -> CallReach.NONE);
  }

  /** The changed functions under their names in either kernel. */
  @Internal
  public Set<String> changedOnBase() {
    return Sets.union(changedFunctions, Set.copyOf(renames.values()));
  }

  /** Whether changed code is on a stack of a symbolised report from the patched kernel. */
  public boolean isOnStackOf(Report report) {
    return report.runsThroughPatch()
        || report.frames().stream().anyMatch(frame -> changedFunctions.contains(frame.function()));
  }

  /** Whether a report from base shows the bug of any of these from the patched kernel. */
  public boolean sameBug(Collection<Report> patched, Report base) {
    return patched.stream().anyMatch(report -> BugMatcher.same(report, base, renames));
  }
}
