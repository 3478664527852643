package syzdiff.repro.lab;

import java.util.List;
import syzdiff.prog.api.Internal;

/**
 * What one call had to do with the patch.
 *
 * @param functions sorted: those whose changed lines it ran, or else the changed ones it entered
 * @param ranChangedLine whether it ran one
 */
@Internal
public record CallReach(List<String> functions, boolean ranChangedLine) {
  public static final CallReach NONE = new CallReach(List.of(), false);
}
