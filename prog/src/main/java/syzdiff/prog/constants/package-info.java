/**
 * Gives values to the constants of descriptions, by asking a C compiler about the kernel's headers.
 * Start at {@link syzdiff.prog.constants.ConstantExtractor}.
 */
@NullMarked
package syzdiff.prog.constants;

import org.jspecify.annotations.NullMarked;
