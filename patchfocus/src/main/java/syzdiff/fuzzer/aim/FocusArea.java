package syzdiff.fuzzer.aim;

import it.unimi.dsi.fastutil.longs.LongSet;

/**
 * A part of the kernel whose programs are picked for mutation in proportion to its weight.
 *
 * @param points its coverage points; empty means the whole kernel
 */
public record FocusArea(String name, double weight, LongSet points) {}
