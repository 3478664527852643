/**
 * The working directory: its lock, its format, and the crash folders that carry findings over a
 * restart. Start at {@link Workdir}.
 */
@NullMarked
package syzdiff.app.store;

import org.jspecify.annotations.NullMarked;
