package syzdiff.kernel.context;

import java.time.Instant;

/**
 * What one VM is doing, for display.
 *
 * @param since when it entered that state
 */
public record VmStatus(
    String name, State state, Instant since, long programs, int crashes, int restores) {

  /** The life cycle of a VM. */
  public enum State {
    BOOTING,
    RESTORING,
    IDLE,
    FUZZING,
    RESERVED,
    STOPPED
  }
}
