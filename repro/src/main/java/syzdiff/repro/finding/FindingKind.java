package syzdiff.repro.finding;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.prog.api.Internal;

/** What went wrong. Whether the patch is to blame is the {@link Status}. */
@Internal
public enum FindingKind {
  CRASH,
  /** The kernel reported a hung task, a stall or a lockup. */
  HANG,
  LEAK,
  /** The guest fell silent or dropped its connection, without a report. */
  LOST_MACHINE,
  AGENT_FAILURE,
  BEHAVIOUR_CHANGE,
  /** Base refuses a call, and the patched kernel accepts it. */
  NEWLY_ACCEPTED,
  /** A call succeeds on both kernels, and returns other data. */
  DATA_CHANGE,
  INFORMATION_LEAK,
  /** Only base supports some calls. */
  SUPPORT_CHANGE,
  BUILD_FAILURE,
  BOOT_FAILURE,
  /** A KUnit suite or a selftest of the tree. */
  TEST_FAILURE;

  public static FindingKind of(CrashKind crash) {
    return switch (crash) {
      case HUNG_TASK, STALL -> HANG;
      case LEAK -> LEAK;
      case LOST_CONNECTION, NO_OUTPUT -> LOST_MACHINE;
      case AGENT_FAILURE -> AGENT_FAILURE;
      default -> CRASH;
    };
  }

  /** Whether it is one call's answer that differs between the kernels. */
  public boolean isOtherAnswer() {
    return this == BEHAVIOUR_CHANGE
        || this == NEWLY_ACCEPTED
        || this == DATA_CHANGE
        || this == INFORMATION_LEAK;
  }

  /** The name in result.json. */
  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
