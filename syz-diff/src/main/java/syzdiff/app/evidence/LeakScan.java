package syzdiff.app.evidence;

import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import syzdiff.prog.api.Internal;

/** Whether kmemleak has looked at what the programs left. In a merge, the later one stands. */
@Internal
@EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
public enum LeakScan {
  /** The patched kernel was built without kmemleak. */
  NOT_BUILT,
  /** It scanned after the last program. */
  DONE,
  /** The run has not come to its last scan. */
  OWED,
  /** It is built in, but does not work in the guest. */
  UNAVAILABLE
}
