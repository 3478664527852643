/**
 * Finds leaks of memory and references: it repeats programs that take new paths through the patch,
 * and compares what each kernel then holds. Start at {@link LeakChecker}.
 */
@NullMarked
package syzdiff.repro.leak;

import org.jspecify.annotations.NullMarked;
