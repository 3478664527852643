/**
 * Turns C types, and what handlers do with them, into syzlang and into programs. Start at {@link
 * TypeShape} and {@link SyzlangFile}.
 */
@NullMarked
package syzdiff.describe.shapes;

import org.jspecify.annotations.NullMarked;
