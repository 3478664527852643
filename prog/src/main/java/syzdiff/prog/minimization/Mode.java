package syzdiff.prog.minimization;

/** How far to minimise. */
public enum Mode {
  /** Remove calls and call properties. */
  CALLS,
  /** Simplify the arguments of the remaining calls too. */
  ARGUMENTS
}
