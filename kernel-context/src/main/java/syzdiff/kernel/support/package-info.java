/**
 * The machine check: which calls a running kernel has ({@link CallSupport}), and which bugs it can
 * report ({@link Detectors}). It asks the guest only through programs, and knows no VM.
 */
@NullMarked
package syzdiff.kernel.support;

import org.jspecify.annotations.NullMarked;
