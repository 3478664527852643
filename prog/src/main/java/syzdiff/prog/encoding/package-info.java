/** The one place where the bytes of a user's file become text. */
@NullMarked
package syzdiff.prog.encoding;

import org.jspecify.annotations.NullMarked;
