package syzdiff.executor.encoding;

import syzdiff.executor.guest.Environment;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/** How long calls and programs may take. */
public final class TimeLimits {
  /** Calls that sleep are left behind at once, so only a program that computes comes near this. */
  private static final long PROGRAM_MILLIS = 3000;

  /** Timers run at full speed under emulation, so waiting need not grow as computing does. */
  private static final int MAX_STRETCH = 3;

  /** Keeps a mistyped attribute from stopping a VM for good. */
  private static final long MAX_MILLIS = 60_000;

  private TimeLimits() {}

  public static int programMillis(Program program, Environment environment) {
    long extra = 0;
    long calls = 0;
    for (Call call : program.calls()) {
      extra = Math.max(extra, bounded(call.syscall().attributes().programTimeoutMillis()));
      calls += patienceMillis(call.syscall(), environment);
    }
    return bounded((PROGRAM_MILLIS + extra) * stretch(environment) + calls);
  }

  static int patienceMillis(Syscall call, Environment environment) {
    return bounded((long) bounded(call.attributes().timeoutMillis()) * stretch(environment));
  }

  private static int stretch(Environment environment) {
    return Math.min(environment.slowdown(), MAX_STRETCH);
  }

  private static int bounded(long millis) {
    return (int) Math.clamp(millis, 0L, MAX_MILLIS);
  }
}
