/** The list of series with their verdicts, and its page. Start at {@link Index}. */
@NullMarked
package syzdiff.cluster.index;

import org.jspecify.annotations.NullMarked;
