package syzdiff.repro.finding;

import org.jspecify.annotations.Nullable;

/**
 * One frame of a crash's stack.
 *
 * @param file relative to the kernel's source, or null without debug information
 * @param touched whether the patch changed this line or function
 */
public record StackFrame(
    String function, @Nullable String file, int line, boolean inlined, boolean touched) {}
