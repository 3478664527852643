package syzdiff.repro.finding;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a finding says about the patch. The order is that of reports: most serious first. */
public enum Status {
  /** A reproducer crashes the patched kernel, and base passed the whole check. */
  PATCHED_ONLY("patched-only"),
  /** It points at the patch, but the evidence does not reach the bar for an accusation. */
  SUSPECTED("suspected"),
  /** The same program reliably gets different answers from the two kernels. */
  BEHAVIOUR_CHANGE("behaviour-change"),
  /** Not decided yet. */
  IN_PROGRESS("in-progress"),
  /** The base kernel has the bug too. */
  AFFECTS_BOTH("affects-both"),
  /** Seen on base alone: the patch may have fixed it. */
  BASE_ONLY("base-only");

  private final String label;

  Status(String label) {
    this.label = label;
  }

  /** The name in result.json. */
  @JsonValue
  public String label() {
    return label;
  }
}
