package syzdiff.app.evidence;

import com.fasterxml.jackson.annotation.JsonProperty;
import syzdiff.prog.api.Internal;

/**
 * Where a run's time went, in seconds.
 *
 * @param booting from the first VM's start to the start of fuzzing
 * @param investigating reproducing crashes and checking mismatches, which may overlap the fuzzing
 * @param paused the process stood still; no other time counts this
 */
@Internal
public record RunTimes(
    @JsonProperty("booting_s") double booting,
    @JsonProperty("fuzzing_s") double fuzzing,
    @JsonProperty("investigating_s") double investigating,
    @JsonProperty("paused_s") double paused) {
  public static final RunTimes NONE = new RunTimes(0, 0, 0, 0);

  /** Shards run side by side, so their times do not add up. */
  RunTimes beside(RunTimes other) {
    return new RunTimes(
        Math.max(booting, other.booting),
        Math.max(fuzzing, other.fuzzing),
        Math.max(investigating, other.investigating),
        Math.max(paused, other.paused));
  }
}
