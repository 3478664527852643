package syzdiff.executor.guest;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * What a guest is set up for, once in each boot.
 *
 * @param procs how many programs the guest is handed ahead of their turn; it runs one at a time
 * @param coverEdges signal is made of pairs of coverage points, not single ones
 * @param remoteCover also collect coverage from kernel threads that work for a program
 * @param slowdown 1 on real hardware, more under emulation; stretches time limits
 */
public record Environment(
    Sandbox sandbox,
    int procs,
    boolean cover,
    boolean coverEdges,
    boolean remoteCover,
    int slowdown) {

  public static final Environment DEFAULT = new Environment(Sandbox.NONE, 6, true, true, true, 1);

  public Environment {
    checkArgument(procs > 0, "procs must be positive: %s", procs);
    checkArgument(slowdown > 0, "slowdown must be positive: %s", slowdown);
  }
}
