package syzdiff.executor.request;

/** What the guest sends back about each call, beside its outcome. */
public enum Collect {
  /** Nothing. KCOV stays off. */
  NOTHING,
  /** Signal that this guest has not reported before, and the watched coverage points. */
  NEW_SIGNAL,
  /** All signal, all coverage points, and the watched ones. */
  COVERAGE,
  /** The operands of the kernel's comparisons. */
  COMPARISONS
}
