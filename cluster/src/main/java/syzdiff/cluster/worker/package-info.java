/**
 * The activities themselves: running reviews, and keeping the books. Start at {@link
 * ClusterWorker}.
 */
@NullMarked
package syzdiff.cluster.worker;

import org.jspecify.annotations.NullMarked;
