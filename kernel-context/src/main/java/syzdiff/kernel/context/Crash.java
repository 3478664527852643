package syzdiff.kernel.context;

import java.time.Instant;
import java.util.List;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;

/**
 * A crash of a VM, with what led to it.
 *
 * @param lastPrograms oldest first; the last was running
 * @param log those programs and the console, in the form of syzkaller's crash logs
 */
public record Crash(Report report, List<Program> lastPrograms, String log, Instant time) {}
