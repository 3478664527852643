package syzdiff.app.evidence;

import syzdiff.prog.api.Internal;

/**
 * How a changed driver took to the devices that it was given, on the patched kernel.
 *
 * @param device the first with which its probe succeeded, or else the one that it was last tried
 *     with
 * @param error the name of the errno of the last probe that failed; empty if none did
 */
@Internal
public record DriverProbes(String driver, String device, long tries, long successes, String error) {
  /** Those of two runs for one driver. */
  public DriverProbes plus(DriverProbes other) {
    return new DriverProbes(
        driver,
        successes > 0 || other.tries == 0 ? device : other.device,
        tries + other.tries,
        successes + other.successes,
        other.error.isEmpty() ? error : other.error);
  }
}
