/**
 * Cached, incremental kernel builds. Start at {@link syzdiff.kernel.build.KernelBuilder}; {@code
 * Workshop} describes the folders.
 */
@NullMarked
package syzdiff.kernel.build;

import org.jspecify.annotations.NullMarked;
