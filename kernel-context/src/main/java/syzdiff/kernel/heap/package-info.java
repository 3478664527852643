/**
 * Counts a stopped guest's kernel objects and references by reading its memory from the host, and
 * finds those that nothing points to. Start at {@link KernelHeap}.
 */
@NullMarked
package syzdiff.kernel.heap;

import org.jspecify.annotations.NullMarked;
