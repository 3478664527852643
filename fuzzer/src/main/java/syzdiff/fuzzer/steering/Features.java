package syzdiff.fuzzer.steering;

import com.google.common.primitives.Longs;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.stream.IntStream;
import syzdiff.executor.request.Result;

/**
 * What a call did near the aim, as hashes. A point counts anew before, in and after the call that
 * reaches a target: old code that runs on state left by new code is new behaviour, although its
 * signal is not.
 */
final class Features {
  private enum Phase {
    UNREACHED,
    BEFORE,
    REACHING,
    AFTER
  }

  private final Landscape landscape;
  private final Result result;
  private final int firstReaching;

  Features(Landscape landscape, Result result) {
    this.landscape = landscape;
    this.result = result;
    this.firstReaching =
        IntStream.range(0, result.calls().size())
            .filter(call -> landscape.hitsTarget(pointsOf(result, call)))
            .findFirst()
            .orElse(-1);
  }

  /** The watched points of a call. Those of the kernel's workers count for the last one. */
  static long[] pointsOf(Result result, int call) {
    long[] own = result.calls().get(call).watched();
    long[] workers = result.background().watched();
    return call < result.calls().size() - 1 || workers.length == 0
        ? own
        : Arrays.stream(Longs.concat(own, workers)).distinct().toArray();
  }

  boolean reachesTarget() {
    return firstReaching >= 0;
  }

  /** The features of a call's local points, and of those no further away than {@code horizon}. */
  LongSet of(int call, int horizon) {
    long[] points = pointsOf(result, call);
    Phase phase = phase(call);
    LongSet features = new LongOpenHashSet();
    for (long point : points) {
      if (landscape.isLocal(point)) {
        features.add(feature(point, phase));
      } else if (landscape.distance(point) <= horizon) {
        features.add(feature(point, Phase.UNREACHED));
      }
    }
    long path = landscape.path(points);
    if (path != 0 && phase == Phase.REACHING) {
      features.add(path);
    }
    return features;
  }

  private Phase phase(int call) {
    if (!reachesTarget()) {
      return Phase.UNREACHED;
    } else if (landscape.hitsTarget(pointsOf(result, call))) {
      return Phase.REACHING;
    }
    return call < firstReaching ? Phase.BEFORE : Phase.AFTER;
  }

  private static long feature(long point, Phase phase) {
    return 31 * point + phase.name().hashCode();
  }
}
