package syzdiff.fuzzer.engine;

import syzdiff.prog.types.Syscall;

/** A call, and the hash of its way through the changed functions: zero if it entered none. */
record Route(Syscall call, long path) {}
