package syzdiff.repro.behaviour;

import syzdiff.prog.program.Program;

/**
 * A program that got different answers in fuzzing.
 *
 * @param program cut after the call that differs
 * @param reachedPatch the whole program ran changed code
 * @param minor base refuses the call, and the patch probably means to allow it
 */
record Mismatch(
    Program program,
    Difference difference,
    boolean reachedPatch,
    boolean minor,
    double seenSeconds) {}
