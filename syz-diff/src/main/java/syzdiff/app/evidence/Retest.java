package syzdiff.app.evidence;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import java.util.Locale;
import syzdiff.prog.api.Internal;

/**
 * What became of a finding of an earlier version of the patch.
 *
 * @param finding its id, in the earlier workdir
 * @param detail a clause that says how that is known
 */
@Internal
public record Retest(String finding, String title, Outcome outcome, String detail) {
  /** The answer. */
  @Internal
  @EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
  public enum Outcome {
    FIXED,
    NOT_DECIDED,
    STILL_THERE;

    /** For people. */
    public String words() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }
}
