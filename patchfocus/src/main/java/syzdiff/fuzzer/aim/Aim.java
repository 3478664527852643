package syzdiff.fuzzer.aim;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntMaps;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The code to reach, and the way there.
 *
 * @param targets the coverage points of the changed lines
 * @param distances for coverage points that lead to a target, how far the nearest one is: 0 at a
 *     target, 1 more for each branch on the way, and {@link #CALL_DISTANCE} more for each call
 * @param neighbourhood the coverage points of the functions that hold a target
 * @param entryDistances the same distance from each system call's entry, by the call's name without
 *     a variant; calls with no known path are absent
 * @param constants integers that the patch, or the comparisons on the way to it, mention
 * @param words identifiers and strings from the patch, the changed functions and their paths, to
 *     match against the names of calls, flags and devices
 */
public record Aim(
    List<FocusArea> areas,
    LongSet targets,
    Long2IntMap distances,
    LongSet neighbourhood,
    Map<String, Integer> entryDistances,
    List<Long> constants,
    Set<String> words) {

  /** A call is a longer step than a branch, since the callee's own checks must be passed too. */
  public static final int CALL_DISTANCE = 10;

  /** Weights alone, with no steering. */
  public static Aim ofAreas(List<FocusArea> areas) {
    return new Aim(
        areas, LongSet.of(), Long2IntMaps.EMPTY_MAP, LongSet.of(), Map.of(), List.of(), Set.of());
  }
}
