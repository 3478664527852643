package syzdiff.app.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/**
 * The options that shape a run, as result.json records them.
 *
 * @param timeSeconds null to run until interrupted
 * @param minPrograms how many programs must run the changed code for a clean verdict
 */
public record Options(
    long seed,
    @JsonProperty("time_s") @Nullable Double timeSeconds,
    boolean failFast,
    boolean cold,
    boolean noAim,
    boolean force,
    double minCoverage,
    int rerun,
    boolean debug,
    int verbosity,
    int minPrograms,
    boolean noTrim) {
  /** docs/verdicts.md says how this was calibrated. */
  @Internal public static final int DEFAULT_MIN_PROGRAMS = 1000;

  /** A result that does not name a number of programs gets the default. */
  public Options {
    minPrograms = minPrograms == 0 ? DEFAULT_MIN_PROGRAMS : minPrograms;
  }

  public Options(
      long seed,
      @Nullable Double timeSeconds,
      boolean failFast,
      boolean cold,
      boolean noAim,
      boolean force,
      double minCoverage,
      int rerun,
      boolean debug,
      int verbosity) {
    this(
        seed,
        timeSeconds,
        failFast,
        cold,
        noAim,
        force,
        minCoverage,
        rerun,
        debug,
        verbosity,
        DEFAULT_MIN_PROGRAMS,
        false);
  }
}
