package syzdiff.kernel.context;

import syzdiff.prog.api.Internal;

/** Something that happened to a kernel's VMs, and how often. */
@Internal
public record Incident(Kind kind, String detail, int count) {
  /** What happened. */
  public enum Kind {
    /** The kernel really booted, and its agent answered. A restore is no boot. */
    BOOT,
    /**
     * A try to boot ended in a kernel report, whose title is the detail. A retry may have worked.
     */
    BOOT_OOPS,
    /** A try to boot stopped making progress, or the guest reset itself, with no report. */
    BOOT_STALLED,
    /** A guest did not come back from its saved state. */
    RESTORE_FAILED,
    /** The machinery around the guest failed, which says nothing of the kernel. */
    VM_BROKE,
    /** The config's filters dropped a crash, whose title is the detail. */
    SUPPRESSED_CRASH,
    /** The agent died or broke its protocol. It is also reported as a crash. */
    AGENT_FAILURE,
    /** A probe of the machine check got no answer, even alone. The detail names the probe. */
    PROBE_UNANSWERED,
    /** The kernel crashed during the machine check. It is also reported as a crash. */
    PROBE_CRASH,
    /** A VM finished a scan for the memory that the fuzzer's programs have leaked. */
    LEAK_SCAN
  }
}
