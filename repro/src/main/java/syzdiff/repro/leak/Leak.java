package syzdiff.repro.leak;

import java.util.Set;
import syzdiff.kernel.heap.Counted;
import syzdiff.prog.program.Program;

/**
 * Growth that only the patched kernel has.
 *
 * @param kinds what grew in step with the runs, and is the evidence
 * @param faultVariants how many other fault numbers base ran
 */
record Leak(
    Program program,
    Set<Counted> kinds,
    Proof proof,
    Growth patched,
    Growth base,
    int faultVariants) {

  /** What shows that the kernel will never give it back. */
  enum Proof {
    NO_POINTER,
    /** They are network namespaces, whose only process has ended. */
    NO_PROCESS,
    /** It may be a cache with no shrinker. */
    NONE
  }
}
