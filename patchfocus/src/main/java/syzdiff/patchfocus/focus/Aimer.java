package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.aim.FocusArea;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.flow.CallGraph;
import syzdiff.patchfocus.flow.Distances;

/**
 * Works out the way to any set of targets. The call graph is built only if there are some.
 *
 * @param readers the targets that are no part of the patch, but read what it writes
 */
record Aimer(
    KernelBinary binary,
    Supplier<CallGraph> graph,
    Inferences inferences,
    Vocabulary ofPatch,
    LongSet readers) {

  /** A reader is often easy to reach, and must not draw programs off the patch's own targets. */
  Aim aim(LongSet targets, List<FocusArea> areas) {
    if (targets.isEmpty()) {
      return Aim.ofAreas(areas);
    }
    LongSet own = new LongOpenHashSet(targets);
    own.removeAll(readers);
    LongSet goals = own.isEmpty() ? targets : own;
    Distances distances = distances(goals);
    Vocabulary vocabulary = ofPatch.along(distances, graph.get());
    return new Aim(
        areas,
        new LongOpenHashSet(targets),
        distances.points(),
        neighbourhood(targets),
        distances.entries(),
        vocabulary.constants(),
        vocabulary.words());
  }

  Distances distances(LongSet targets) {
    return Distances.to(targets, inferences.all(), binary, graph.get());
  }

  Map<Symbol, Integer> callers(LongSet targets) {
    return targets.isEmpty()
        ? Map.of()
        : Distances.ofFunctions(targets, inferences.all(), binary, graph.get());
  }

  LongSet neighbourhood(LongSet targets) {
    LongSet points = new LongOpenHashSet(targets);
    targets
        .longStream()
        .mapToObj(target -> binary.symbols().functionAt(target - 1))
        .filter(Objects::nonNull)
        .distinct()
        .forEach(function -> points.addAll(binary.pointsOf(function)));
    return points;
  }
}
