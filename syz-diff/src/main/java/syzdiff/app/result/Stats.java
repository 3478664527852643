package syzdiff.app.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much work was done.
 *
 * @param programs run on the patched kernel
 * @param calls made on the patched kernel
 * @param compared programs that both kernels answered, and whose results were compared
 * @param coverage coverage points that triaged programs have hit
 * @param firstReachSeconds when a changed line first ran
 * @param activities programs by what they were run for
 */
public record Stats(
    long programs,
    long calls,
    double seconds,
    long basePrograms,
    long compared,
    int corpus,
    int coverage,
    @JsonProperty("first_program_s") @Nullable Double firstProgramSeconds,
    @JsonProperty("first_reach_s") @Nullable Double firstReachSeconds,
    Map<String, Integer> activities) {

  public static final Stats NONE = new Stats(0, 0, 0, 0, 0, 0, 0, null, null, Map.of());
}
