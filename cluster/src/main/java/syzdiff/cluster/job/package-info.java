/**
 * What a job is, and where its files lie in the storage. Start at {@link Job} and {@link Archive}.
 */
@NullMarked
package syzdiff.cluster.job;

import org.jspecify.annotations.NullMarked;
