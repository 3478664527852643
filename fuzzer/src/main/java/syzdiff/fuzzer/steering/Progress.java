package syzdiff.fuzzer.steering;

import it.unimi.dsi.fastutil.longs.LongSet;

/**
 * What one call of one run adds.
 *
 * @param features the new ones, see {@link Steering#features}
 * @param distance from the nearest target being approached
 */
public record Progress(Kind kind, LongSet features, int distance) {
  /** From the most to the least pressing. */
  public enum Kind {
    /** It hit a new target, or came closer to one than any call before. */
    BREAKTHROUGH,
    /** It reached a target, or its program did. */
    AT_TARGET,
    /** It did something new near the aim. */
    NEAR,
    /** It has no bearing on the aim. */
    ELSEWHERE
  }
}
