/**
 * Finds set-up problems without booting anything, and names each fix. Start at {@link SetupCheck}.
 */
@NullMarked
package syzdiff.kernel.setup;

import org.jspecify.annotations.NullMarked;
