package syzdiff.app.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The options that shape a run, as result.json records them.
 *
 * @param timeSeconds null to run until interrupted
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
    int verbosity) {}
