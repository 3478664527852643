/**
 * Takes calls of KCOV's and the detectors' hooks out of a running kernel's text, far from the
 * patch. Under emulation a call costs as much as dozens of other instructions, and these are most
 * of the kernel's calls. Start at {@link syzdiff.kernel.hooks.Trimmer}.
 */
@NullMarked
package syzdiff.kernel.hooks;

import org.jspecify.annotations.NullMarked;
