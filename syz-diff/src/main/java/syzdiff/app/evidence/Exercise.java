package syzdiff.app.evidence;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.prog.api.Internal;

/**
 * How much the changed code has run.
 *
 * @param programs those that ran a changed line. Where no changed line has a coverage point, as in
 *     boot code, every program counts.
 * @param compared those of them that base ran too
 * @param functions how many programs entered each changed function that KCOV can see
 * @param removed the lines that the patch removes or changes, as they ran on base
 */
@Internal
public record Exercise(
    long programs, long compared, Map<String, Long> functions, List<RemovedLine> removed) {
  public static final Exercise NONE = new Exercise(0, 0, Map.of(), List.of());

  public Exercise {
    functions = ImmutableSortedMap.copyOf(functions);
    removed = List.copyOf(removed);
  }

  Exercise plus(Exercise other) {
    Map<String, Long> entered = new HashMap<>(functions);
    other.functions.forEach((name, count) -> entered.merge(name, count, Long::sum));
    record Place(String path, int line) {}
    Map<Place, RemovedLine> lines = new LinkedHashMap<>();
    for (RemovedLine line : Iterables.concat(removed, other.removed)) {
      lines.merge(
          new Place(line.path(), line.line()),
          line,
          (first, second) -> second.state() == PatchCoverage.State.REACHED ? second : first);
    }
    return new Exercise(
        programs + other.programs, compared + other.compared, entered, List.copyOf(lines.values()));
  }
}
