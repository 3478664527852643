package syzdiff.kernel.context;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A guest's life ended before its owner wanted it to. */
final class GuestLost extends Exception {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Crash crash;

  /** The kernel crashed, fell silent or lost its agent. */
  GuestLost(Crash crash) {
    super(crash.report().title(), null, false, false);
    this.crash = crash;
  }

  /** The VM broke, or the config drops this crash. Either way nothing is learnt of the kernel. */
  GuestLost(String reason) {
    super(reason, null, false, false);
    this.crash = null;
  }

  Optional<Crash> crash() {
    return Optional.ofNullable(crash);
  }

  String reason() {
    return requireNonNull(getMessage());
  }
}
