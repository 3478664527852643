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
import syzdiff.patchfocus.source.SourceTree;

/** Works out the way to any set of targets. The call graph is built only if there are some. */
record Aimer(
    KernelBinary binary,
    SourceTree tree,
    Supplier<CallGraph> graph,
    Inferences inferences,
    Vocabulary ofPatch) {

  Aim aim(LongSet targets, List<FocusArea> areas) {
    if (targets.isEmpty()) {
      return Aim.ofAreas(areas);
    }
    Distances distances = Distances.to(targets, inferences.all(), binary, graph.get());
    Vocabulary vocabulary = ofPatch.along(distances, binary, tree);
    return new Aim(
        areas,
        new LongOpenHashSet(targets),
        distances.points(),
        neighbourhood(targets),
        distances.entries(),
        vocabulary.constants(),
        vocabulary.words());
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
