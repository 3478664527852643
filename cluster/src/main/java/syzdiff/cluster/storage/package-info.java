/** Bytes under keys, in a shared folder or an S3 bucket. Start at {@link Storage}. */
@NullMarked
package syzdiff.cluster.storage;

import org.jspecify.annotations.NullMarked;
