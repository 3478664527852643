package syzdiff.app.evidence;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import syzdiff.prog.api.Internal;

/** Why a run ended. Of runs that are merged, the one that comes last in this list stands. */
@Internal
@EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
public enum Stop {
  /** The two kernels have the same code. */
  NOTHING_TO_FUZZ,
  /** It used all of {@code -time}. */
  TIME_UP,
  /** {@code -fail-fast} ended it at a patched-only bug. */
  FAIL_FAST,
  /** The patched kernel did not build or boot. */
  BROKEN_KERNEL,
  /** A signal ended it. */
  INTERRUPTED,
  /** It has not ended, or it was killed. */
  RUNNING,
  /** An error ended it. */
  FAILED
}
