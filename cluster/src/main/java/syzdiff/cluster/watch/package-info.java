/**
 * The bot: it follows a mailing list, submits each whole series, and reports the result. Start at
 * {@link Watcher}.
 */
@NullMarked
package syzdiff.cluster.watch;

import org.jspecify.annotations.NullMarked;
