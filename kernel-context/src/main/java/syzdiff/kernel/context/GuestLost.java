package syzdiff.kernel.context;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import syzdiff.kernel.crash.Report;

/** A guest's life ended before its owner wanted it to. */
final class GuestLost extends Exception {
  private static final long serialVersionUID = 1;

  /** Why. */
  sealed interface Loss {}

  /** The kernel crashed, fell silent or lost its agent. */
  record Crashed(Crash crash) implements Loss {}

  /** The same, but the config drops this crash. */
  record Suppressed(Report report) implements Loss {}

  /** The VM broke, so nothing is learnt of the kernel. */
  record Broken(String reason) implements Loss {}

  private final transient Loss loss;

  private GuestLost(String message, Loss loss) {
    super(message, null, false, false);
    this.loss = loss;
  }

  static GuestLost crashed(Crash crash) {
    return new GuestLost(crash.report().title(), new Crashed(crash));
  }

  static GuestLost suppressed(Report report) {
    return new GuestLost(
        "the config suppresses the crash \"" + report.title() + "\"", new Suppressed(report));
  }

  static GuestLost broken(String reason) {
    return new GuestLost(reason, new Broken(reason));
  }

  Loss loss() {
    return loss;
  }

  Optional<Crash> crash() {
    return loss instanceof Crashed crashed ? Optional.of(crashed.crash()) : Optional.empty();
  }

  String reason() {
    return requireNonNull(getMessage());
  }
}
