package syzdiff.app.evidence;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import syzdiff.prog.api.Internal;

/**
 * Something about the input that limits what a run can show, however long it lasts.
 *
 * @param detail for people
 */
@Internal
public record SetupFault(Kind kind, String detail) {
  /** What is wrong. */
  @Internal
  @EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
  public enum Kind {
    /** The detail is the place that the series lacks, such as 2/3. */
    MISSING_PATCH,
    /** The detail is the subject of the patch that does not apply. The run fails. */
    DOES_NOT_APPLY,
    /** The two kernels do not differ as the patch says. */
    BINARIES_DISAGREE,
    /** The patched side can see bugs that base cannot. */
    UNEQUAL_DETECTION,
    /** The config turns coverage off. */
    NO_COVERAGE,
    /** Nobody reads the patched kernel's console. */
    NO_CONSOLE
  }
}
