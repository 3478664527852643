/**
 * One kernel at work: its gRPC server, the dispatcher that keeps its VMs fuzzing or lends them out,
 * and the crashes that they suffer. Start at {@link KernelContext}.
 */
@NullMarked
package syzdiff.kernel.context;

import org.jspecify.annotations.NullMarked;
