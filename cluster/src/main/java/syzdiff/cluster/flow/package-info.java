/**
 * The workflow of a series, and its activities as Temporal sees them. Start at {@link SeriesFlow};
 * {@link Jobs} is the client.
 */
@NullMarked
package syzdiff.cluster.flow;

import org.jspecify.annotations.NullMarked;
