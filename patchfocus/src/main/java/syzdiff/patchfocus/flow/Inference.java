package syzdiff.patchfocus.flow;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;

/**
 * How to tell that a branch with no coverage point was taken. GCC gives none to a block that only
 * picks a value, such as {@code return -EINVAL}.
 *
 * @param point stands for the branch: an address in its function that KCOV never reports
 * @param before the last coverage point before the branch
 * @param others the points that follow {@code before} on every other way
 * @param after the points that can follow the branch; none if it leaves the function at once
 */
public record Inference(long point, long before, long[] others, long[] after) {
  /** Whether one call that hit exactly these watched points took the branch. */
  public boolean holds(LongSet hit) {
    return hit.contains(before)
        && Arrays.stream(others).noneMatch(hit::contains)
        && (after.length == 0 || Arrays.stream(after).anyMatch(hit::contains));
  }
}
