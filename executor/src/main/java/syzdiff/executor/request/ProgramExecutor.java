package syzdiff.executor.request;

import syzdiff.prog.program.Program;

/** Runs a program somewhere and waits for it. Jobs are written against this. */
@FunctionalInterface
public interface ProgramExecutor {
  Result run(Program program, RunOptions options) throws InterruptedException;
}
