/**
 * Infers system call descriptions and first programs for the changed code from the patched kernel.
 * Start at {@link Describer}.
 */
@NullMarked
package syzdiff.describe;

import org.jspecify.annotations.NullMarked;
