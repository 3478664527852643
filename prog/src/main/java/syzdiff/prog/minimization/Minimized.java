package syzdiff.prog.minimization;

import syzdiff.prog.program.Program;

/** A program, and where the kept call is in it, or -1. */
public record Minimized(Program program, int call) {}
