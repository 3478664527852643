package syzdiff.kernel.context;

import java.time.Duration;

/**
 * How long to wait for a guest. The usual values allow for a host with far more work than cores.
 *
 * @param suspicion silence after which the VM is asked whether it still runs
 * @param silence silence that counts as a crash. The kernel's own hang detectors get their turn
 *     first, because they give better titles.
 * @param reportPause a pause that ends a report which has no closing line
 * @param resume for the agent of a restored guest to answer
 */
record Patience(Duration suspicion, Duration silence, Duration reportPause, Duration resume) {
  static final Patience USUAL =
      new Patience(
          Duration.ofSeconds(2),
          Duration.ofSeconds(90),
          Duration.ofSeconds(3),
          Duration.ofSeconds(45));
}
