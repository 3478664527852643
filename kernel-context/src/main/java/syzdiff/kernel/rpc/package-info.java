/**
 * The gRPC server of one kernel context ({@link RpcServer}), and the way to it for a runner in
 * another process ({@link RpcClient}).
 */
@NullMarked
package syzdiff.kernel.rpc;

import org.jspecify.annotations.NullMarked;
