package syzdiff.fuzzer.engine;

import syzdiff.prog.program.Program;

/**
 * A program from a corpus, with the work that it has had already.
 *
 * @param minimized it is not minimised again, unless it comes near the aim
 * @param smashed likewise for smashing
 */
public record Candidate(Program program, boolean minimized, boolean smashed) {
  public static Candidate raw(Program program) {
    return new Candidate(program, false, false);
  }
}
