package syzdiff.kernel.crash;

/** Who noticed a crash: one of the kernel's detectors, or the host. */
public enum CrashKind {
  KASAN,
  KMSAN,
  KCSAN,
  KFENCE,
  UBSAN,
  WARNING,
  REFCOUNT,
  BUG,
  LIST_CORRUPTION,
  FAULT,
  LOCKDEP,
  ATOMIC_SLEEP,
  HUNG_TASK,
  STALL,
  LEAK,
  PANIC,
  LOST_CONNECTION,
  NO_OUTPUT,
  AGENT_FAILURE;

  /** The host saw it; the kernel reported nothing. */
  public boolean isSynthetic() {
    return this == LOST_CONNECTION || this == NO_OUTPUT || this == AGENT_FAILURE;
  }

  /** It is noticed by a time limit, so it shows late, and a slow host can cause it. */
  public boolean isHang() {
    return this == HUNG_TASK || this == STALL || this == NO_OUTPUT;
  }

  /** One stale or wild pointer shows as any of these, depending on what it happens to hit. */
  boolean isBadAccess() {
    return switch (this) {
      case KASAN, KMSAN, KFENCE, FAULT, LIST_CORRUPTION, REFCOUNT -> true;
      default -> false;
    };
  }
}
