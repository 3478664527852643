/** The one kind of failure that is shown to users as a message, with no stack trace. */
@NullMarked
package syzdiff.prog.error;

import org.jspecify.annotations.NullMarked;
