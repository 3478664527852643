package syzdiff.fuzzer.steering;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.OptionalInt;
import syzdiff.fuzzer.aim.Aim;

/**
 * The aim as seen from one moment: the whole of it, and the route to the targets that are being
 * approached now.
 */
public final class Landscape {
  /** The distance of what has no known path to a target. */
  static final int FAR = 1_000_000;

  /** The guest tests and reports each watched point, so areas past this size are left out. */
  private static final int MAX_LOCAL_POINTS = 12_000;

  /**
   * Comparisons are no coverage points; one belongs to a point that lies within this many bytes.
   */
  private static final int BLOCK_BYTES = 160;

  private final Aim whole;
  private final Aim route;
  private final LongSet local;
  private final long[] landmarks;

  Landscape(Aim whole, Aim route) {
    this.whole = whole;
    this.route = route;
    this.local = localPoints(whole);
    LongSet points = new LongOpenHashSet(whole.distances().keySet());
    points.addAll(route.distances().keySet());
    points.addAll(whole.neighbourhood());
    this.landmarks = points.longStream().sorted().toArray();
  }

  private static LongSet localPoints(Aim aim) {
    LongSet points = new LongOpenHashSet(aim.targets());
    if (points.isEmpty()) {
      return points;
    }
    points.addAll(aim.neighbourhood());
    aim.areas().stream()
        .sorted(Comparator.comparingDouble(area -> -area.weight()))
        .filter(area -> points.size() + area.points().size() <= MAX_LOCAL_POINTS)
        .forEachOrdered(area -> points.addAll(area.points()));
    return points;
  }

  Aim route() {
    return route;
  }

  /** Every point that the guest must report. */
  LongSet watched() {
    LongSet points = new LongOpenHashSet(landmarks);
    points.addAll(local);
    return points;
  }

  boolean isTarget(long point) {
    return whole.targets().contains(point);
  }

  /** Whether the point is in a changed function or in a small focus area, such as its file. */
  boolean isLocal(long point) {
    return local.contains(point);
  }

  int distance(long point) {
    return route.distances().getOrDefault(point, FAR);
  }

  int distance(long[] points) {
    int nearest = FAR;
    for (long point : points) {
      nearest = Math.min(nearest, distance(point));
    }
    return nearest;
  }

  public boolean hitsTarget(long[] points) {
    return Arrays.stream(points).anyMatch(this::isTarget);
  }

  public boolean entersChangedFunction(long[] points) {
    return hitsTarget(points) || Arrays.stream(points).anyMatch(whole.neighbourhood()::contains);
  }

  /** A hash of the way through the changed functions. Zero if none was entered. */
  public long path(long[] points) {
    return Arrays.stream(points)
        .filter(point -> isTarget(point) || whole.neighbourhood().contains(point))
        .map(HashCommon::mix)
        .sum();
  }

  /** How far from a target the code at any address is, if it is on the way at all. */
  public OptionalInt distanceAround(long address) {
    int found = Arrays.binarySearch(landmarks, address - BLOCK_BYTES);
    int nearest = FAR;
    for (int i = found < 0 ? -found - 1 : found;
        i < landmarks.length && landmarks[i] <= address + BLOCK_BYTES;
        i++) {
      long point = landmarks[i];
      int fallback = whole.neighbourhood().contains(point) ? Aim.CALL_DISTANCE : FAR;
      nearest = Math.min(nearest, whole.distances().getOrDefault(point, fallback));
    }
    return nearest == FAR ? OptionalInt.empty() : OptionalInt.of(nearest);
  }
}
