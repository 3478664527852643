package syzdiff.prog.minimization;

import syzdiff.prog.program.Program;

/** Tells whether a smaller program is still good. Each question costs at least one execution. */
@FunctionalInterface
public interface Oracle {
  /** {@code call} is where the kept call is in this program, or -1. */
  boolean holds(Program program, int call) throws InterruptedException;
}
