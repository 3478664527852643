/**
 * A vmlinux file: its symbols, coverage points and the control flow of its functions. Start at
 * {@link KernelBinary}.
 */
@NullMarked
package syzdiff.patchfocus.binary;

import org.jspecify.annotations.NullMarked;
