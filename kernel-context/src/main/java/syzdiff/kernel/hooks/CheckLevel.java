package syzdiff.kernel.hooks;

import syzdiff.prog.api.Internal;

/** How much a guest checks. The code near the patch has all of KASAN at every level. */
@Internal
public enum CheckLevel {
  /** For booting: lockdep, but no KCOV, and KASAN only near the patch. */
  BOOT,
  /** For searching: no lockdep, and no KASAN in the core kernel. */
  LIGHT,
  /** Every detector. KASAN leaves out only the other detectors' own code and the clock. */
  FULL
}
