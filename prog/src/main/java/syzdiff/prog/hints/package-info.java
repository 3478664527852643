/**
 * Turns the comparisons that the kernel made into programs that pass them. See {@link
 * syzdiff.prog.hints.Hints}.
 */
@NullMarked
package syzdiff.prog.hints;

import org.jspecify.annotations.NullMarked;
