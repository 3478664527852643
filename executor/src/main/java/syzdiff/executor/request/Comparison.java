package syzdiff.executor.request;

/**
 * One comparison that the kernel made.
 *
 * @param point the address after the KCOV call, as linked
 * @param size of the operands, in bytes
 * @param constant whether {@code first} is a compile-time constant
 */
public record Comparison(long point, long first, long second, int size, boolean constant) {}
