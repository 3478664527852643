package syzdiff.prog.hints;

/**
 * A comparison in the kernel, of {@code size} bytes, between a value that may have come from the
 * program and one that it might have been instead.
 */
public record Operands(long seen, long wanted, int size) {}
