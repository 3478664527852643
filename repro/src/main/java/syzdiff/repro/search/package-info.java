/**
 * From a crash's log to a small reproducer on the patched kernel. Start at {@link Search}, then
 * {@link Reducer}.
 */
@NullMarked
package syzdiff.repro.search;

import org.jspecify.annotations.NullMarked;
