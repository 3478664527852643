/** A guest with a shell, a reproducer and gdb. Start at {@link syzdiff.app.debug.DebugSession}. */
@NullMarked
package syzdiff.app.debug;

import org.jspecify.annotations.NullMarked;
