/**
 * Kernel configurations: the bundled ones, what fuzzing needs of any, and the dependencies between
 * options. Start at {@link syzdiff.kernel.kconfig.KernelConfiguration}.
 */
@NullMarked
package syzdiff.kernel.kconfig;

import org.jspecify.annotations.NullMarked;
