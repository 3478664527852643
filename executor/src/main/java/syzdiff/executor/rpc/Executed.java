package syzdiff.executor.rpc;

import java.time.Instant;
import syzdiff.prog.program.Program;

/**
 * A program that a guest has run, or was running.
 *
 * @param id counts the programs of one session, from 0
 * @param finished false for the one that was running, which is the last
 */
public record Executed(long id, Program program, Instant started, boolean finished) {}
