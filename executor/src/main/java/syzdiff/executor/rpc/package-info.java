/**
 * The fuzzer's end of the gRPC stream. {@link RunnerService} accepts runners, and each becomes a
 * {@link GuestSession} that takes requests.
 */
@NullMarked
package syzdiff.executor.rpc;

import org.jspecify.annotations.NullMarked;
