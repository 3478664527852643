/**
 * The VM's end of the gRPC stream. A {@link Runner} translates between that stream and the framed
 * protocol of one agent.
 */
@NullMarked
package syzdiff.executor.runner;

import org.jspecify.annotations.NullMarked;
