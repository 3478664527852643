package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import syzdiff.patchfocus.flow.Inference;

/** The inferences behind a set of points, ready to apply to each call's result. */
final class Inferences {
  private final List<Inference> all;
  private final Long2ObjectMap<List<Inference>> byTrigger = new Long2ObjectOpenHashMap<>();

  Inferences(List<Inference> candidates, LongSet used) {
    all = candidates.stream().filter(inference -> used.contains(inference.point())).toList();
    all.forEach(i -> byTrigger.computeIfAbsent(i.before(), key -> new ArrayList<>()).add(i));
  }

  List<Inference> all() {
    return all;
  }

  /** Replaces each inferred point by the real ones that decide it. */
  void replaceByRealPoints(LongSet points) {
    for (Inference inference : all) {
      points.remove(inference.point());
      points.add(inference.before());
      points.addAll(LongArrayList.wrap(inference.others()));
      points.addAll(LongArrayList.wrap(inference.after()));
    }
  }

  long[] apply(long[] watched) {
    LongSet hit = null;
    for (long point : watched) {
      for (Inference inference : byTrigger.getOrDefault(point, List.of())) {
        hit = hit == null ? new LongLinkedOpenHashSet(watched) : hit;
        if (inference.holds(hit)) {
          hit.add(inference.point());
        }
      }
    }
    return hit == null || hit.size() == watched.length ? watched : hit.toLongArray();
  }
}
