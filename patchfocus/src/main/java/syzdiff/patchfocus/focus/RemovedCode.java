package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** The lines that a series removes or changes, mapped to the base kernel. Thread-safe. */
@Internal
public final class RemovedCode {
  RemovedCode() {}

  /** The real points that base's guests must watch. */
  public long[] watchPoints() {
    return new long[0];
  }

  /** Adds the inferred points that follow from all the watched points that one call hit. */
  public long[] withInferred(long[] watched) {
    return watched;
  }

  /** Every point that {@link #coverage} asks about, inferred ones included. */
  public LongSet evidencePoints() {
    return LongSet.of();
  }

  /** The points that show that a removed or changed check took its branch. */
  public LongSet requiredPoints() {
    return LongSet.of();
  }

  /** The points of the functions that hold a required branch. */
  public LongSet functionPoints() {
    return LongSet.of();
  }

  /** {@code programThatReached} gives the id of a program that hit a point of base, or null. */
  public List<RemovedLine> coverage(LongFunction<@Nullable String> programThatReached) {
    return List.of();
  }
}
