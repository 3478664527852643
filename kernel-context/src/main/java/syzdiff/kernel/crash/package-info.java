/**
 * Crash reports: from a kernel's console to a title and a stack, and whether two reports show the
 * same bug. Start at {@link syzdiff.kernel.crash.ReportParser}; {@code Headers} lists the formats.
 */
@NullMarked
package syzdiff.kernel.crash;

import org.jspecify.annotations.NullMarked;
