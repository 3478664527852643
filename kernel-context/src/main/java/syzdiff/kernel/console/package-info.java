/**
 * Watches a VM's console for the start and the end of a crash report. See {@link ConsoleMonitor}.
 */
@NullMarked
package syzdiff.kernel.console;

import org.jspecify.annotations.NullMarked;
