/** One result from the results of several shards. Start at {@link Merge}. */
@NullMarked
package syzdiff.cluster.merge;

import org.jspecify.annotations.NullMarked;
