/**
 * Marks what is public but not offered to other programs: see {@link syzdiff.prog.api.Internal}.
 */
@NullMarked
package syzdiff.prog.api;

import org.jspecify.annotations.NullMarked;
