package syzdiff.kernel.crash;

import java.util.Optional;
import syzdiff.prog.api.Internal;

/**
 * Where a debugger should look for a crash.
 *
 * @param function the innermost one that can be at fault, and has a frame of its own
 * @param reportedByCall that function called the detector, so it is on the stack while the report
 *     is printed. After a trap, gdb cannot follow the stack back to it.
 */
@Internal
public record CrashSite(String function, boolean reportedByCall) {
  public static Optional<CrashSite> of(Report report) {
    String beforeStack =
        report.text().substring(0, Math.max(0, report.text().indexOf(Trace.HEADING)));
    boolean byCall =
        switch (report.kind()) {
          case KASAN, UBSAN, LOCKDEP, ATOMIC_SLEEP -> !beforeStack.contains("RIP: ");
          default -> false;
        };
    return report.frames().stream()
        .filter(frame -> !frame.inlined() && Functions.canBeGuilty(frame.function()))
        .findFirst()
        .map(frame -> new CrashSite(frame.function(), byCall));
  }
}
